"""Each preset's settings, under one key of the collection's config. Needs no numpy.

The config never leaves in a shared deck, and Anki can undo a change to it. A sync replaces it
whole, so each preset's entry carries the time at which it was saved.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import NamedTuple

from anki.collection import Collection, OpChanges
from anki.decks import DeckConfigDict
from anki.utils import int_time

from ..calibration.settings import (
    Break,
    Exam,
    FirstForecast,
    Priority,
    Promise,
    Settings,
    SettingsChange,
)
from ..errors import UserError
from ..json_object import Json
from ..memory.step_options import StepOptions
from ..translation import _

SETTINGS_KEY = "sspMmc"  # format 1 has the same key in each preset
_VERSION = 2
_MOST_SWITCHES = 20  # even, so that the first one kept is a switch on
_DEFAULT_PRESET = 1  # which an import never replaces


class NewerFormatError(UserError):
    pass


class StoredSettings(NamedTuple):
    chosen: Settings = Settings()
    switched_ms: tuple[int, ...] = ()
    saved_ms: int = 0
    fault: UserError | None = None  # why they could not be read


def is_in_use(col: Collection) -> bool:
    return bool(col.get_config(SETTINGS_KEY, None) or _made_here_in_format_1(col))


def load_settings(col: Collection, preset_ids: Iterable[int] = ()) -> dict[int, StoredSettings]:
    """By preset id. `preset_ids` are those to blame if nothing at all can be read."""
    try:
        entries = _entries(col)
    except UserError as error:
        return dict.fromkeys(preset_ids, StoredSettings(fault=error))
    earlier = {
        config["id"]: _read(config, _from_format_1) for config in _made_here_in_format_1(col)
    }
    return earlier | {key: _read(entry, _from_entry) for key, entry in entries.items()}


def store_changes(col: Collection, changes: Mapping[int, SettingsChange]) -> OpChanges:
    """Applies them to what is stored now, as one step that Anki can undo."""
    now_ms = int_time(1000)
    entries = _writable_entries(col)
    present = load_settings(col)
    for preset_id, change in changes.items():
        chosen, switched_ms, _saved, _fault = present.get(preset_id, StoredSettings())
        changed = change.applied_to(chosen)
        if changed.enabled != chosen.enabled:
            switched_ms = (*switched_ms, now_ms)
        # Another computer's clock may be ahead of ours.
        saved_ms = max(now_ms, _saved_ms(entries.get(preset_id)) + 1)
        entries[preset_id] = _entry(changed, switched_ms, saved_ms)
    return _write(col, entries, undoable=True)


def stored_entries(col: Collection) -> dict[int, Json]:
    with suppress(UserError):
        return _entries(col)
    return {}


def restore_newer_settings(col: Collection, before_sync: dict[int, Json]) -> bool:
    """Puts back the entries that a sync replaced with older ones. Whether there were any."""
    with suppress(NewerFormatError):
        entries = _writable_entries(col)
        lost = {
            key: entry
            for key, entry in before_sync.items()
            if _saved_ms(entry) > _saved_ms(entries.get(key))
        }
        if lost:
            _write(col, entries | lost, undoable=False)
            return True
    return False


def move_out_of_presets(col: Collection) -> list[DeckConfigDict]:
    """Copies format 1 into the config, and returns the presets that no longer need their key."""
    try:
        entries = _entries(col)
    except UserError:
        return []
    configs = _made_here_in_format_1(col)
    moved = {}
    for config in configs:
        chosen, switched_ms, _saved, fault = _read(config, _from_format_1)
        if not fault and config["id"] not in entries:
            moved[config["id"]] = _entry(chosen, switched_ms, saved_ms=config["mod"] * 1000)
    if moved:
        _write(col, entries | moved, undoable=False)
    return [config for config in configs if config["id"] in entries | moved]


def settings_to_json(settings: Settings) -> Json:
    defaults = asdict(Settings())
    chosen = {name: value for name, value in asdict(settings).items() if value != defaults[name]}
    return json.loads(json.dumps(chosen))  # Anki cannot store named tuples


def settings_from_json(stored: Json) -> Settings:
    parts = dict(stored)
    parts["priorities"] = tuple(Priority(**row) for row in parts.get("priorities", ()))
    parts["exams"] = tuple(map(_exam_from_json, parts.get("exams", ())))
    parts["breaks"] = tuple(Break(**row) for row in parts.get("breaks", ()))
    parts["doubts"] = tuple(map(str, parts.get("doubts", ())))
    if forecast := parts.get("first_forecast"):
        parts["first_forecast"] = FirstForecast(**_with_tuples(forecast))
    if steps := parts.get("former_steps"):
        parts["former_steps"] = StepOptions(*(tuple(map(float, kind)) for kind in steps))
    return Settings(**parts)


def _exam_from_json(stored: Json) -> Exam:
    parts = dict(stored)
    parts["decks"] = tuple((str(term), int(deck)) for term, deck in parts.get("decks", ()))
    if promise := parts.get("promise"):
        parts["promise"] = Promise(**_with_tuples(promise))
    return Exam(**parts)


def _with_tuples(stored: Json) -> Json:
    return {name: tuple(part) if isinstance(part, list) else part for name, part in stored.items()}


def _entry(chosen: Settings, switched_ms: tuple[int, ...], saved_ms: int) -> Json:
    while len(switched_ms) > _MOST_SWITCHES:
        switched_ms = switched_ms[2:]
    return {"chosen": settings_to_json(chosen), "switched_ms": switched_ms, "saved_ms": saved_ms}


def _from_entry(entry: Json) -> StoredSettings:
    switched_ms = tuple(map(int, entry["switched_ms"]))
    return StoredSettings(settings_from_json(entry["chosen"]), switched_ms, _saved_ms(entry))


def _saved_ms(entry: Json | None) -> int:
    saved_ms = entry.get("saved_ms") if isinstance(entry, dict) else None
    return saved_ms if isinstance(saved_ms, int) else -1


def _entries(col: Collection) -> dict[int, Json]:
    stored = col.get_config(SETTINGS_KEY, {"version": _VERSION, "presets": {}})
    with _naming_damage():
        _require_known(stored["version"], _VERSION)
        return {int(key): entry for key, entry in stored["presets"].items()}


def _writable_entries(col: Collection) -> dict[int, Json]:
    """Damaged settings may be replaced, but newer ones never."""
    try:
        return _entries(col)
    except NewerFormatError:
        raise
    except UserError:
        return {}


def _write(col: Collection, entries: dict[int, Json], *, undoable: bool) -> OpChanges:
    presets = {str(key): entry for key, entry in entries.items()}
    return col.set_config(
        SETTINGS_KEY, {"version": _VERSION, "presets": presets}, undoable=undoable
    )


def _read(stored: Json, parse: Callable[[Json], StoredSettings]) -> StoredSettings:
    try:
        with _naming_damage():
            return parse(stored)
    except UserError as error:
        return StoredSettings(fault=error)


def _require_known(version: int, newest: int) -> None:
    if version > newest:
        raise NewerFormatError(_("These settings come from a newer SSP-MMC. Update the add-on."))


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (TypeError, KeyError, ValueError, AttributeError) as error:
        message = _("The stored settings are damaged ({error}). Save them again.")
        raise UserError(message.format(error=error)) from error


def _made_here_in_format_1(col: Collection) -> list[DeckConfigDict]:
    """Format 1 is a key of the preset, which also arrives in shared decks.

    An import creates its decks anew, and a deck's id is its time of creation. So settings are the
    user's own if a deck that uses them is older than they are.
    """

    def is_own(config: DeckConfigDict) -> bool:
        made_ms = (config["mod"] + 1) * 1000
        with suppress(TypeError, KeyError, ValueError):
            made_ms = int(config[SETTINGS_KEY]["enabled_at_ms"]) or made_ms
        decks = col.decks.decks_using_config(config)
        return config["id"] == _DEFAULT_PRESET or any(deck <= made_ms for deck in decks)

    return [
        config for config in col.decks.all_config() if SETTINGS_KEY in config and is_own(config)
    ]


def _from_format_1(config: DeckConfigDict) -> StoredSettings:
    parts = dict(config[SETTINGS_KEY])
    _require_known(parts.pop("version"), 1)
    on_ms = int(parts.pop("enabled_at_ms", 0))
    for fitted in ("fitted_parameters", "fitted_answers"):  # they are fitted again
        parts.pop(fitted, None)
    chosen = settings_from_json(parts)
    if chosen.enabled:
        return StoredSettings(chosen, (on_ms,))
    off_ms = max(config["mod"] * 1000, on_ms)
    return StoredSettings(chosen, (on_ms, off_ms) if on_ms else ())
