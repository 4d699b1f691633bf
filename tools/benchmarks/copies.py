"""Gives each timed job a copy of the collection, so that no job sees what another has changed."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from anki.collection import Collection

from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.collection import load_presets
from ssp_mmc.storage.folder import folder_of

from .timing import seconds


def fresh_copy(original: Path) -> Path:
    folder = original.with_name("work")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    copy = shutil.copyfile(original, folder / "collection.anki2")
    if folder_of(original).exists():
        shutil.copytree(folder_of(original), folder_of(copy))
    os.sync()
    return copy


def seconds_on_a_copy(
    original: Path,
    work: Callable[[Collection], object],
    prepare: Callable[[Collection], None] = lambda _col: None,
) -> float:
    col = Collection(str(fresh_copy(original)))
    prepare(col)
    taken = seconds(partial(work, col))
    col.close()
    return taken


def switch_on(col: Collection) -> None:
    save_settings(col, load_presets(col).changes(lambda preset: preset.switched_on().settings))
    col.close()
    col.reopen()
