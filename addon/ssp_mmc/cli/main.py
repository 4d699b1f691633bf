"""Runs a command, and turns a user's error into one line."""

import importlib
import os
import sys

from ..errors import UserError
from .arguments import parse
from .output import check_output
from .progress_bar import progress_bar


def main(words: list[str] | None = None) -> int:
    # Our matrices are too small for threads, and starting them takes longer than a solve.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # "→" in an old code page
    try:
        args = parse(words)
        check_output(args)
        with progress_bar():
            importlib.import_module(f".commands.{args.command}", __package__).run(args)
    except BrokenPipeError:
        return 1
    except (UserError, OSError) as error:
        print("ssp-mmc:", " ".join(str(error).split()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("ssp-mmc: interrupted", file=sys.stderr)
        return 130
    return 0
