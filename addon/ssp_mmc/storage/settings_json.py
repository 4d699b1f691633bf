"""Turns settings into JSON and back. Only what differs from the defaults is stored."""

import json
from dataclasses import asdict, fields
from typing import TYPE_CHECKING

from ..json_object import Json, with_tuples
from ..memory.step_options import StepOptions
from ..settings import (
    Break,
    Exam,
    FirstExamForecast,
    FirstForecast,
    NewLimit,
    Priority,
    Settings,
    SharedBudget,
    Trial,
)

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FALLBACKS_KEY = "doubts"  # `Settings.fallbacks` is stored under this name.


def settings_to_json(settings: Settings) -> Json:
    defaults = asdict(Settings())
    chosen = {name: value for name, value in asdict(settings).items() if value != defaults[name]}
    if "fallbacks" in chosen:
        chosen[FALLBACKS_KEY] = chosen.pop("fallbacks")
    return json.loads(json.dumps(chosen))  # Anki cannot store named tuples.


def settings_from_json(stored: Json) -> Settings:
    """Builds the settings, and ignores any field that this release does not know."""
    parts = dict(stored)
    parts["priorities"] = [_built(Priority, row) for row in parts.get("priorities", ())]
    parts["exams"] = [_exam_from_json(row) for row in parts.get("exams", ())]
    parts["breaks"] = [_built(Break, row) for row in parts.get("breaks", ())]
    parts["fallbacks"] = [str(kind) for kind in parts.get(FALLBACKS_KEY, ())]
    parts["left_out"] = [int(deck) for deck in parts.get("left_out", ())]
    if forecast := parts.get("first_forecast"):
        parts["first_forecast"] = _built(FirstForecast, forecast)
    parts["offers_seen"] = [str(offer) for offer in parts.get("offers_seen", ())]
    if budget := parts.get("shared_budget"):
        parts["shared_budget"] = _built(SharedBudget, budget)
    if limit := parts.get("new_limit"):
        parts["new_limit"] = _built(NewLimit, limit)
    if trial := parts.get("trial"):
        parts["trial"] = _built(Trial, trial)
    if steps := parts.get("former_steps"):
        parts["former_steps"] = StepOptions.from_json(steps)
    return _built(Settings, parts)


def _exam_from_json(stored: Json) -> Exam:
    parts = dict(stored)
    parts["decks"] = [(str(term), int(deck)) for term, deck in parts.get("decks", ())]
    if promise := parts.get("promise"):
        parts["promise"] = _built(FirstExamForecast, promise)
    return _built(Exam, parts)


def _built[Part: "DataclassInstance"](kind: type[Part], stored: Json) -> Part:
    known = {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
    return kind(**with_tuples(known))
