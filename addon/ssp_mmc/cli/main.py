"""Runs a subcommand, and reports a user's error as one line instead of a traceback."""

import importlib
import os
import sys

from ..errors import UserError
from .arguments import parse
from .output import check_output
from .progress_bar import progress_bar
from .streams import discard_output, is_closed_pipe, set_encodings


def main(words: list[str] | None = None) -> int:
    # Our matrices are too small to gain from threads, and starting the threads takes longer than
    # solving a policy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    set_encodings()
    try:
        _run(words)
    except (UserError, OSError) as error:
        if is_closed_pipe(error):
            discard_output()
        else:
            print("ssp-mmc:", " ".join(str(error).split()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("ssp-mmc: interrupted", file=sys.stderr)
        return 130
    return 0


def _run(words: list[str] | None) -> None:
    try:
        args = parse(words)
        check_output(args)
        with progress_bar():
            importlib.import_module(f".commands.{args.command}", __package__).run(args)
    finally:
        # A short output meets a closed pipe only here, and at exit Python would complain of it.
        sys.stdout.flush()
