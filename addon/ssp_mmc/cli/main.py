"""Runs a subcommand, and reports a user's error as one line instead of a traceback."""

import importlib
import os
import sys

from ..errors import UserError
from .arguments import parse
from .output import check_output
from .progress_bar import progress_bar


def main(words: list[str] | None = None) -> int:
    # Our matrices are too small to gain from threads, and starting the threads takes longer than
    # solving a policy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A console with an old code page cannot print characters such as "→".
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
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
