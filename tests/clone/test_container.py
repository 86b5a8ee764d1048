from pathlib import Path

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone import container


@pytest.mark.parametrize("later", [np.zeros(3_000_000), np.zeros(1)], ids=["as long", "shorter"])
def test_writing_into_a_file_does_not_reach_what_was_read_from_it(tmp_path, later):
    container.write(tmp_path / "live.wl", {"values": np.ones(3_000_000)})
    container.write(tmp_path / "later.wl", {"values": later})
    values = container.read(tmp_path / "live.wl").document["values"]
    (tmp_path / "live.wl").write_bytes((tmp_path / "later.wl").read_bytes())
    assert values.all()


def test_a_document_may_be_longer_than_a_safetensors_header(tmp_path):
    text = "a" * 100_000_001
    container.write(tmp_path / "long.wl", {"text": text})
    assert container.read(tmp_path / "long.wl").document["text"].count("a") == len(text)


@pytest.mark.parametrize(
    "array",
    [np.zeros((0, 3)), np.arange(6).reshape(2, 3).T, np.array([True, False]), np.arange(3, dtype=">f4")],
    ids=["empty", "transposed", "booleans", "big-endian"],
)
def test_an_array_comes_back_as_kernels_need_it(tmp_path, array):
    container.write(tmp_path / "array.wl", {"array": array})
    version, document = container.read(tmp_path / "array.wl")
    assert version == container.VERSION
    np.testing.assert_array_equal(document["array"], array)
    assert document["array"].flags.carray  # aligned, contiguous and writable


def test_a_file_of_format_1_is_checked_too(tmp_path):
    header, arrays = (Path(__file__).parent / "samples" / "format-1.txt").read_text().split("|")
    whole = len(header).to_bytes(8, "little") + header.encode() + bytes.fromhex(arrays)
    path = tmp_path / "old.wl"
    path.write_bytes(whole)
    assert container.read(path).version == 1
    for place in range(0, len(whole), 7):
        changed = bytearray(whole)
        changed[place] ^= 1
        path.write_bytes(changed)
        with pytest.raises(wl.InputError, match="damaged"):
            container.read(path)
