import pytest

import watchlearn as wl


@pytest.fixture
def save(tmp_path):
    def save(content, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Read some text as a log that holds one run."""

    def read(content, name="log.csv", **options):
        (run,) = wl.read(save(content, name), **options)
        return run

    return read
