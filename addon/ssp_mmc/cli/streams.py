"""Makes standard output and standard error behave alike on every system."""

import errno
import io
import os
import sys


def set_encodings() -> None:
    """Files and pipes get UTF-8, where Windows would choose a code page without "→" or Chinese.

    A terminal keeps its own encoding, and shows "?" for a character that it lacks.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")


def is_closed_pipe(error: Exception) -> bool:
    """Returns whether the error says that the reader of our output, such as `head`, has left."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        # Windows gives this number for a bad file name too, but then it names the file.
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def discard_output() -> None:
    """Keeps Python from trying again, as it exits, to write what a closed pipe did not take."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
