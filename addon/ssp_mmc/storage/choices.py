"""Treats a preset's stored settings as separate choices, each with the time when it was made.

An entry is `{"chosen": {name: value}, "changed_ms": {choice: time}}`. Each setting is a choice, and
so is each exam and each break. Nothing here knows what a setting means, so settings from a newer
release pass through unharmed. This module needs no numpy.
"""

import hashlib
import json
from collections.abc import Iterable

from ..json_object import Json

ALL_OTHERS = "*"  # In `changed_ms`, this key holds the time of every choice that is not listed.
# Each item of these lists is a choice of its own. The fields named here identify an item.
_ITEM_FIELDS = {"exams": ("search",), "breaks": ("search", "first", "last")}
# A person's choice is dated at least this long after the choice that it replaces, so that it beats
# an automatic write, which adds only one millisecond.
_PERSON_LEAD_MS = 10


def changed_ms(entry: Json, choice: str) -> int:
    times = entry["changed_ms"]
    return int(times.get(choice, times.get(ALL_OTHERS, 0)))


def differing_choices(first: Json, second: Json) -> set[str]:
    """Returns the choices that differ between the `chosen` parts of two entries."""
    ours, theirs = _split(first), _split(second)
    return {choice for choice in ours | theirs if ours.get(choice) != theirs.get(choice)}


def with_choices(entry: Json, chosen: Json, choices: Iterable[str], *, now_ms: int | None) -> Json:
    """Returns the entry with the named choices copied from `chosen`, and given a new time.

    `now_ms` is None for an automatic write. Such a write is dated just after the choice that it
    replaces, so it loses to whatever a person has chosen since, on any computer.
    """
    values = _split(entry["chosen"])
    new_values = _split(chosen)
    times = dict(entry["changed_ms"])
    for choice in choices:
        values[choice] = new_values.get(choice)
        last_ms = changed_ms(entry, choice)
        # The earlier choice may come from a computer whose clock is ahead of ours.
        times[choice] = last_ms + 1 if now_ms is None else max(now_ms, last_ms + _PERSON_LEAD_MS)
    return entry | {"chosen": _joined(values), "changed_ms": times}


def merged(first: Json, second: Json) -> Json:
    """Merges two entries by keeping the later version of each choice.

    The order of the two does not matter, so every computer gets the same result.
    """
    sides = [(entry, _split(entry["chosen"])) for entry in (first, second)]
    listed = {*first["changed_ms"], *second["changed_ms"]}
    values = {}
    for choice in listed.union(*(own for _entry, own in sides)):
        _time, value = max(
            (changed_ms(entry, choice), json.dumps(own.get(choice), sort_keys=True))
            for entry, own in sides
        )
        values[choice] = json.loads(value)
    times = {name: max(changed_ms(first, name), changed_ms(second, name)) for name in listed}
    return first | second | {"chosen": _joined(values), "changed_ms": times}


def _split(chosen: Json) -> Json:
    """Returns the value of each choice, with a key of its own for each exam and each break."""
    values = {name: value for name, value in chosen.items() if name not in _ITEM_FIELDS}
    for name, fields in _ITEM_FIELDS.items():
        for item in chosen.get(name, ()):
            identity = json.dumps([item[field] for field in fields])
            values[f"{name}:{hashlib.sha256(identity.encode()).hexdigest()[:8]}"] = item
    return values


def _joined(values: Json) -> Json:
    """Reverses `_split`. A value of None stands for the default, or for a removed item."""
    chosen: Json = {}
    for choice, value in sorted(values.items()):
        name = choice.partition(":")[0]
        if value is None:
            continue
        if name in _ITEM_FIELDS:
            chosen.setdefault(name, []).append(value)
        else:
            chosen[choice] = value
    return chosen
