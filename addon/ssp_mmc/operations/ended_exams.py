"""Sums up the exams that have just ended, until the user has read the summary."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..anki_io.searches import exam_title, present_search
from ..settings import Exam, Settings
from ..storage.marks import read_marks, update_marks
from ..storage.settings_json import settings_from_json, settings_to_json
from .collection import CollectionView
from .sessions import material_of

_DAYS_SHOWN = 14


class ExamSummary(NamedTuple):
    exam: Exam
    title: str
    cards: int
    recall: float  # The user could recall this share of the cards today.
    due: int  # This many cards are due in the whole collection.


def remember_ended_exams(view: CollectionView, exams: Sequence[Exam]) -> None:
    _store(view.folder, [*ended_exams(view), *exams])


def forget_ended_exam(folder: Path, exam: Exam) -> None:
    _store(folder, [other for other in _stored(folder) if other != exam])


def ended_exams(view: CollectionView) -> list[Exam]:
    recent = (e for e in _stored(view.folder) if -_DAYS_SHOWN <= e.days_from(view.clock.date) < 0)
    return list(dict.fromkeys(recent))


def summary_of(view: CollectionView, exam: Exam) -> ExamSummary:
    snapshot = view.cards(view.find(present_search(view.col, exam)))
    parts = material_of(view, snapshot, key=exam.key)
    recall = np.concatenate(
        [np.nan_to_num(part.intervals.recall_on(part.is_included, 0)) for part in parts]
    )
    return ExamSummary(
        exam=exam,
        title=exam_title(view.col, exam),
        cards=len(recall),
        recall=float(recall.mean()),
        due=len(view.col.find_cards("is:due")),
    )


def _stored(folder: Path) -> tuple[Exam, ...]:
    return settings_from_json({"exams": read_marks(folder).ended_exams}).exams


def _store(folder: Path, exams: Sequence[Exam]) -> None:
    update_marks(
        folder, ended_exams=settings_to_json(Settings(exams=tuple(exams))).get("exams", [])
    )
