"""Stores each preset's settings, under one key of the collection's config.

We use the config because it is never exported with a shared deck, and because Anki can undo a
change to it. A sync replaces the whole config, so each choice carries its time, and
`merge_settings` puts back the later ones.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from anki.collection import Collection
from anki.utils import int_time

from ..anki_io.yielding import write
from ..errors import UserError
from ..json_object import Json
from ..settings import Settings, SettingsChange
from ..translation import _
from .choices import ALL_OTHERS, changed_ms, differing_choices, merged, with_choices
from .preset_settings import entry_from_preset, presets_with_own_settings
from .settings_json import FALLBACKS_KEY, settings_from_json, settings_to_json

SETTINGS_KEY = "sspMmc"
_VERSION = 3
_MOST_SWITCHES = 20  # This must be even, so that the first time that is kept is a switch on.
# Switching on or off counts as choosing these again, so it overrides any earlier change that
# another computer has made to them.
_CHOSEN_WITH_A_SWITCH = {"switched_ms", "former_steps", FALLBACKS_KEY}

Entries = dict[str, Json]  # The keys are preset ids. `choices.py` describes an entry.


class NewerFormatError(UserError):
    pass


class StoredSettings(NamedTuple):
    chosen: Settings = Settings()
    # These are the times when the user switched on, off, on again and so forth.
    switched_ms: tuple[int, ...] = ()
    saved_ms: int = 0  # This is when any setting last changed.
    steps_chosen_ms: int = 0  # This is when the user last chose for or against fewer steps.
    fault: UserError | None = None  # This says why the settings could not be read.


def is_in_use(col: Collection) -> bool:
    return bool(col.get_config(SETTINGS_KEY, None) or presets_with_own_settings(col))


def load_settings(col: Collection, preset_ids: Iterable[int] = ()) -> dict[int, StoredSettings]:
    """Returns the stored settings by preset id.

    If the settings cannot be read at all, each of `preset_ids` gets default settings with the error
    as their `fault`.
    """
    try:
        entries = _entries(col)
    except UserError as error:
        return dict.fromkeys(preset_ids, StoredSettings(fault=error))
    return {int(key): _read(entry) for key, entry in entries.items()}


def has_newer_format(col: Collection) -> bool:
    try:
        _writable_entries(col)
    except NewerFormatError:
        return True
    return False


def stored_entries(col: Collection) -> Entries:
    """Returns the raw entries, or none if the settings are damaged or from a newer release."""
    with suppress(UserError):
        return _entries(col)
    return {}


def store_changes(
    col: Collection, changes: Mapping[int, SettingsChange], *, automatic: bool = False
) -> None:
    """Applies the changes to what is stored now, in a way that Anki can undo."""
    entries = _writable_entries(col)
    for preset_id, change in changes.items():
        key = str(preset_id)
        entries[key] = _changed_entry(entries.get(key), change, automatic=automatic)
    _save(col, entries, undoable=True)


def merge_settings(col: Collection, known: Entries) -> bool:
    """Puts back the choices in `known` that are later than the stored ones.

    Returns whether that changed anything.
    """
    stored = _writable_entries(col)
    entries = known | stored
    for key in known.keys() & stored.keys():
        with suppress(UserError), _reporting_damage():
            entries[key] = merged(known[key], stored[key])
    if entries != stored:
        write(col, lambda: _save(col, entries, undoable=False))
    return entries != stored


def save_in_present_format(col: Collection) -> None:
    _save(col, _entries(col), undoable=False)


def _changed_entry(entry: Json | None, change: SettingsChange, *, automatic: bool) -> Json:
    now_ms = int_time(1000)
    if not (entry and _is_well_formed(entry)):
        entry = {"chosen": {}, "changed_ms": {} if entry is None else {ALL_OTHERS: now_ms}}
    # Saving replaces the values that cannot be read, and keeps all the others.
    readable = _readable_choices(entry)
    stored = _read(entry | {"chosen": readable})
    settings = change.applied_to(stored.chosen)
    switched_ms = list(stored.switched_ms)
    choices = differing_choices(*map(settings_to_json, change))
    choices |= differing_choices(entry["chosen"], readable)
    if settings.enabled != stored.chosen.enabled:
        settings = replace(settings, former_steps=change.after.former_steps)
        switched_ms.append(now_ms)
        choices |= _CHOSEN_WITH_A_SWITCH
    while len(switched_ms) > _MOST_SWITCHES:
        del switched_ms[:2]
    chosen = settings_to_json(settings) | {"switched_ms": switched_ms}
    return with_choices(entry, chosen, choices, now_ms=None if automatic else now_ms)


def _is_well_formed(entry: Json) -> bool:
    with suppress(UserError), _reporting_damage():
        return bool(merged(entry, entry))
    return False


def _readable_choices(entry: Json) -> Json:
    readable = {
        name: value
        for name, value in entry["chosen"].items()
        if not _read(entry | {"chosen": {name: value}}).fault
    }
    return _without_contradiction(entry | {"chosen": readable})


def _read(entry: Json) -> StoredSettings:
    try:
        with _reporting_damage():
            return StoredSettings(
                chosen=settings_from_json(_without_contradiction(entry)),
                switched_ms=tuple(map(int, entry["chosen"].get("switched_ms", ()))),
                saved_ms=max(entry["changed_ms"].values(), default=0),
                steps_chosen_ms=changed_ms(entry, "former_steps"),
            )
    except UserError as error:
        return StoredSettings(fault=error)


def _without_contradiction(entry: Json) -> Json:
    """Returns the entry's choices, with a retention floor that is not above the ceiling.

    One computer may raise the floor above a ceiling that another has lowered. Both bounds then take
    the value that was chosen later.
    """
    bounds = ("retention_floor", "retention_ceiling")
    floor, ceiling = (entry["chosen"].get(name, getattr(Settings, name)) for name in bounds)
    if floor <= ceiling:
        return entry["chosen"]
    later = floor if changed_ms(entry, bounds[0]) > changed_ms(entry, bounds[1]) else ceiling
    return entry["chosen"] | dict.fromkeys(bounds, later)


def _entries(col: Collection) -> Entries:
    """Reads the settings in any released format, and returns them in the present one."""
    in_presets = {str(own["id"]): entry_from_preset(own) for own in presets_with_own_settings(col)}
    stored = col.get_config(SETTINGS_KEY, {"version": _VERSION, "presets": {}})
    with _reporting_damage():
        if stored["version"] > _VERSION:
            message = _("These settings come from a newer SSP-MMC. Update the add-on.")
            raise NewerFormatError(message)
        entries = {str(int(key)): entry for key, entry in stored["presets"].items()}
    if stored["version"] == 2:
        entries = {key: _from_format_2(entry) for key, entry in entries.items()}
    return in_presets | entries


def _from_format_2(entry: Json) -> Json:
    """Converts an entry from format 2, which has one time for all of a preset's choices."""
    with suppress(TypeError, KeyError):
        chosen = entry["chosen"] | {"switched_ms": entry["switched_ms"]}
        return {"chosen": chosen, "changed_ms": {ALL_OTHERS: entry["saved_ms"]}}
    return entry


def _writable_entries(col: Collection) -> Entries:
    """Returns the entries for a write to start from.

    Damaged settings count as empty, so the write replaces them. Settings from a newer release raise
    an error, so they are never replaced.
    """
    try:
        return _entries(col)
    except NewerFormatError:
        raise
    except UserError:
        return {}


def _save(col: Collection, entries: Entries, *, undoable: bool) -> None:
    col.set_config(SETTINGS_KEY, {"version": _VERSION, "presets": entries}, undoable=undoable)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (TypeError, KeyError, ValueError, AttributeError) as error:
        message = _("The stored settings are damaged ({error}). Save them again.")
        raise UserError(message.format(error=error)) from error
