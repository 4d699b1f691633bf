"""Saves settings, once they are known to work."""

from dataclasses import replace

from anki.collection import Collection
from anki.utils import int_time

from ..errors import UserError
from ..planning.settings import Exam, Settings
from ..translation import _
from .presets import Preset, edit_settings, forget_exams
from .script_slot import check_phones_possible
from .study import Study

_LONGEST_SEARCH = 4000  # presets are sent whole at every change


def prepare_settings(col: Collection, chosen: dict[int, Settings]) -> dict[int, Settings]:
    """Solves each preset's policy, which is the slow part and may refuse the settings.

    Returns them with the parameters that were fitted on the way. The collection is not changed.
    """
    study = Study(col, lambda preset: chosen.get(preset.id, preset.settings))
    prepared = dict(chosen)
    for preset in study.presets:
        if preset.id in chosen and preset.settings.enabled:
            if preset.settings.on_phones:
                check_phones_possible(col)
            study.tuning(preset)
            if prepared[preset.id].fitted_parameters == () and not preset.baseline.is_fsrs:
                fitted = study.model(preset).w
                answers = study.answer_count(preset)
                prepared[preset.id] = replace(
                    preset.settings, fitted_parameters=fitted, fitted_answers=answers
                )
    study.remember()
    return prepared


def save_settings(col: Collection, prepared: dict[int, Settings]) -> None:
    for preset_id, settings in prepared.items():

        def merged(stored: Settings, new: Settings = settings) -> Settings:
            since = stored.enabled_at_ms or (int_time(1000) if new.enabled else 0)
            return replace(new, exams=stored.exams, enabled_at_ms=since)

        edit_settings(col, preset_id, merged)


def switch_off(col: Collection, preset: Preset) -> None:
    edit_settings(col, preset.id, lambda now: replace(now, enabled=False, exams=()))


def add_exam(col: Collection, exam: Exam) -> None:
    """Kept with the busiest preset of its cards, in place of any other exam on the same search."""
    if len(exam.search) > _LONGEST_SEARCH:
        raise UserError(
            _("That selection is too long to store. Tag the cards, and search for the tag.")
        )
    study = Study(col)
    forget_exams(col, tuple(old for old in study.presets.exams if old.search == exam.search))
    preset = study.busiest_preset(study.find(exam.search), switched_on=True)
    edit_settings(col, preset.id, lambda now: replace(now, exams=(*now.exams, exam)))
