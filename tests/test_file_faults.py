"""A full disk and a locked or read-only file are named, in whatever language the system speaks."""

import errno
import stat
import sys
from contextlib import contextmanager

import pytest
from anki.collection import Collection
from anki.errors import BackendError, BackendIOError

from sample_collection import Row
from ssp_mmc.anki_io.faults import Fault, fault_of
from ssp_mmc.cli.main import main
from ssp_mmc.storage.folder import write_atomically

pytestmark = pytest.mark.windows_ci
IS_WINDOWS = sys.platform == "win32"
only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows locks a file in use")


@contextmanager
def in_use(path, *, may_read):
    """Holds the file open as a backup program does, so that nobody else can write to it."""
    import _winapi

    handle = _winapi.CreateFile(
        str(path), _winapi.GENERIC_READ, int(may_read), 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def fault_from(action, *arguments, **options):
    with pytest.raises((OSError, BackendError)) as raised:
        action(*arguments, **options)
    return fault_of(raised.value)


@pytest.mark.parametrize(
    ("number", "windows_number", "text", "fault"),
    [
        (errno.ENOSPC, 112, "磁盘空间不足。", Fault.FULL),
        (errno.EDQUOT, 1295, "Der Datenträger ist voll.", Fault.FULL),
        (errno.EROFS, 19, "介质受写入保护。", Fault.READ_ONLY),
        (errno.EBUSY, 32, "另一个程序正在使用此文件。", Fault.LOCKED),
        (errno.ENOENT, 2, "'locked quota/read-only.anki2' fehlt.", None),
    ],
)
def test_the_number_decides_and_not_the_words(number, windows_number, text, fault):
    assert fault_of(OSError(number, text, None, windows_number)) is fault
    in_rust = windows_number if IS_WINDOWS else number
    for message in (f"{text} (os error {in_rust})", f'Os {{ code: {in_rust}, message: "{text}" }}'):
        assert fault_of(BackendIOError(message, None, None, None)) is fault


def test_ankis_database_errors_are_named(sample):
    assert fault_from(Collection, str(sample.path)) is Fault.LOCKED
    sample.col.db.execute("pragma max_page_count = 1")
    grow = "update col set tags = zeroblob(1000000)"
    assert fault_from(sample.col.db.execute, grow) is Fault.FULL
    sample.col.db.execute("pragma query_only = true")
    assert fault_from(sample.col.db.execute, grow) is Fault.READ_ONLY
    sample.col.db.execute("pragma query_only = false")
    assert fault_from(sample.col.db.execute, "select * from locked") is None


@only_on_windows
def test_a_file_in_use_is_told_from_a_read_only_one(sample, tmp_path):
    path = tmp_path / "marks.json"
    path.touch()
    with in_use(path, may_read=False):
        assert fault_from(path.read_bytes) is Fault.LOCKED
        assert fault_from(path.unlink) is Fault.LOCKED
        assert fault_from(write_atomically, path, b"") is Fault.LOCKED
        assert fault_from(sample.col.get_csv_metadata, str(path), None) is Fault.LOCKED
    path.chmod(stat.S_IREAD)
    assert fault_from(path.unlink) is Fault.READ_ONLY


@only_on_windows
@pytest.mark.parametrize("may_read", [True, False])
def test_the_command_names_a_collection_in_use(sample, capsys, may_read):
    sample.add([Row(60, interval=30)], due=900, ivl=960)
    path = sample.close()
    before = path.read_bytes()
    with in_use(path, may_read=may_read):
        assert main(["reschedule", str(path), "--apply"]) == 1
    assert "locked by another program" in capsys.readouterr().err
    assert path.read_bytes() == before
