"""Shows on a terminal how far a slow command has got."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..progress import watching

_PATIENCE_SECONDS = 1


@contextmanager
def progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    # tqdm is slow to import, so we import it only when there is a terminal to draw on.
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:30}| {elapsed}"
    with tqdm(total=1, delay=_PATIENCE_SECONDS, leave=False, bar_format=layout, miniters=0) as bar:

        def show(share: float) -> None:
            if share >= 1:
                bar.close()
            else:
                bar.update(max(share - bar.n, 0))

        with watching(show):
            yield
