"""Takes over what earlier releases have left in a collection, or beside it."""

import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from anki.collection import Collection

from ..anki_io.earlier_releases import (
    drop_preset_key,
    has_held_back_cards,
    put_mods_back,
    release_held_back_cards,
)
from ..anki_io.yielding import write
from ..storage.folder import folder_of, remove_if_possible
from ..storage.preset_settings import PRESET_KEY, presets_with_own_settings
from ..storage.settings import load_settings, save_in_present_format


def unsent_writes_file(col: Collection) -> Path:
    """Returns the file in which release 2.0.0 listed its card writes, to make them yield later."""
    return folder_of(col.path) / "unsent.npz"


def finish_writes_of_release_2(col: Collection) -> None:
    """Finishes the card writes that release 2.0.0 left unfinished if Anki crashed.

    This needs numpy only if the `unsent_writes_file` exists.
    """
    path = unsent_writes_file(col)
    if rows := _unsent_writes(path):
        write(col, partial(put_mods_back, col, rows), uses_sql=True)
    remove_if_possible(path)
    if has_held_back_cards(col):
        write(col, partial(release_held_back_cards, col), uses_sql=True)


def migrate_settings(col: Collection) -> bool:
    """Moves the settings of release 1.0.0 from the presets to the config.

    Returns whether there were any to move.
    """
    stored = load_settings(col)
    configs = [
        config
        for config in presets_with_own_settings(col)
        if config["id"] in stored and not stored[config["id"]].fault
    ]

    def move() -> None:
        save_in_present_format(col)
        for config in configs:
            drop_preset_key(col, config, PRESET_KEY)

    if configs:
        write(col, move, uses_sql=True)
    return bool(configs)


def _unsent_writes(path: Path) -> list[list[int]]:
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, ImportError),
        path.open("rb") as file,
    ):
        import numpy as np

        with np.load(file) as stored:
            # A card's `mod` goes back to one second before its former value. If the card also holds
            # a change of the user's, it gets exactly its former `mod`.
            wanted = stored["former_mod"] - ~stored["has_users_change"]
            return np.column_stack([wanted, stored["card_id"], stored["written_mod"]]).tolist()
    return []
