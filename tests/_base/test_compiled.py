import importlib.util
import tempfile


def test_a_kernel_runs_where_no_folder_is_writable(tmp_path, monkeypatch):
    # Numba tries each cache folder by making a temporary file in it. Permissions would not stop root.
    def read_only(*args, **keywords):
        raise PermissionError("Read-only file system")

    source = tmp_path / "installed.py"
    source.write_text(
        "from watchlearn._base.compiled import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
    )
    monkeypatch.setattr(tempfile, "TemporaryFile", read_only)
    spec = importlib.util.spec_from_file_location("installed", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.double(21) == 42
    assert module.double.stats.cache_path is None
