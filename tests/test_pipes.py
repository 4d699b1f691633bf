"""The command as a process of its own, with its output in a pipe."""

import os
import subprocess
import sys

import pytest

from sample_collection import Row

pytestmark = pytest.mark.windows_ci


def start(*words):
    """A user has none of the variables that change how Python writes to a pipe."""
    settings = ("PYTHONIOENCODING", "PYTHONUNBUFFERED", "PYTHONUTF8")
    return subprocess.Popen(
        [sys.executable, "-m", "ssp_mmc", *words],
        env={name: value for name, value in os.environ.items() if name not in settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def test_results_and_errors_are_utf_8(sample, tmp_path):
    sample.add([Row(60, interval=30)], due=900, ivl=960, text="学习 → Wörter")
    output, errors = start("reschedule", sample.close()).communicate()
    assert errors == b""
    assert "学习 → Wörter" in output.decode("utf-8")
    _output, errors = start("states", tmp_path / "学习.anki2").communicate()
    assert "学习.anki2 does not exist" in errors.decode("utf-8")


def test_a_reader_that_leaves_after_one_line_ends_the_command_in_silence():
    with start("policy") as command:
        assert command.stdout.readline().startswith(b"difficulty,")
        command.stdout.close()
        assert command.stderr.read() == b""
    assert command.returncode == 1


def test_a_reader_that_leaves_before_a_short_output_ends_the_command_in_silence():
    with start("--help") as command:
        command.stdout.close()
        assert command.stderr.read() == b""
    assert command.returncode == 1


def test_a_file_name_that_the_system_refuses_is_not_taken_for_a_closed_pipe(tmp_path):
    name = "what?.csv" if sys.platform == "win32" else "long" * 99
    _output, errors = start("policy", "--output", tmp_path / name).communicate()
    assert name in errors.decode("utf-8")
