import os
import shutil

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from learners import read_learners
from real_anki import SHARED, real_collection, student_collection
from sample_collection import SampleCollection
from ssp_mmc.calibration.vote import hold_vote
from ssp_mmc.operations.solve import policy_of


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / f"{tmp_path.name}-cache"))


@pytest.fixture(autouse=True, scope="session")
def _each_vote_once():
    """A vote takes seconds and depends on its arguments alone, and many tests hold the same one."""
    votes = {}

    def remembered(problem, cards):
        columns = [
            np.asarray(part).tobytes() for part in vars(cards).values() if part is not cards.states
        ]
        states = [np.asarray(state).tobytes() for state in cards.states.values()]
        key = replace(problem, settings=problem.settings.vote_inputs()), *columns, *states
        if key not in votes:
            votes[key] = hold_vote(problem, cards)
        return votes[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ssp_mmc.calibration.calibrate.hold_vote", remembered)
        yield


@pytest.fixture
def sample(tmp_path):
    made = SampleCollection(tmp_path / "collection.anki2")
    yield made
    made.close()


@pytest.fixture
def release_1(tmp_path):
    """What commit 52aff97 wrote: settings, a reschedule, an exam, and the cards at each stage."""
    shutil.unpack_archive(Path(__file__).with_name("data") / "release-1.zip", tmp_path / "old")
    made = SampleCollection(tmp_path / "old" / "collection.anki2")
    made.stages = json.loads((tmp_path / "old" / "cards.json").read_bytes())
    yield made
    made.close()


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real logs and learners in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def _real_collections(shared, tmp_path_factory):
    return tmp_path_factory.mktemp("real")


@pytest.fixture
def real(_real_collections, tmp_path):
    """Gives a fresh collection from one of the real logs."""

    def make(log, fsrs=True):
        original = _real_collections / f"{log}-{fsrs}.anki2"
        if not original.exists():
            real_collection(log, original, *["--fsrs"] * fsrs)
        return shutil.copyfile(original, tmp_path / original.name)

    return make


@pytest.fixture
def student(_real_collections, tmp_path):
    """Gives the busy student, with every preset's policy stored but nothing switched on."""

    def make(name="student", fsrs=True):
        original = _real_collections / f"student-{fsrs}" / "collection.anki2"
        if not original.exists():
            original.parent.mkdir()
            made = SampleCollection(student_collection(original))
            made.col.set_config("fsrs", fsrs)
            view = made.view()
            for preset in view.presets_with_cards():
                policy_of(view, preset)
            view.store.save()
            made.close()
        return SampleCollection(shutil.copytree(original.parent, tmp_path / name) / original.name)

    return make


@pytest.fixture(scope="session")
def learners(shared):
    return read_learners("typical") + read_learners("struggling")
