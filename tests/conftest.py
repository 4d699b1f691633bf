import os
import shutil
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from devices import connected
from in_anki.sync_server import sync_server
from learners import read_learners
from real_anki import SHARED, real_collection, student_collection
from sample_collection import SampleCollection
from ssp_mmc.anki_io import yielding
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


def unpacked(release, folder):
    shutil.unpack_archive(Path(__file__).with_name("data") / f"{release}.zip", folder)
    made = SampleCollection(folder / "collection.anki2")
    made.stages = json.loads((folder / "cards.json").read_bytes())
    return made


@pytest.fixture
def release_2(tmp_path):
    """What commit 20454bd wrote: fewer steps, an exam with its session, and two reschedules.

    It also stranded ten cards, was killed during a sync, and crashed after its last writes.
    """
    made = unpacked("release-2", tmp_path / "old")
    yield made
    made.close()


@pytest.fixture
def release_1(tmp_path):
    """What commit 52aff97 wrote: settings, a reschedule, an exam, and the cards at each stage."""
    made = unpacked("release-1", tmp_path / "old")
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


@pytest.fixture(autouse=True)
def _seeded_yielding():
    """Two computers tie in one conflict of a thousand, which must not fail a test now and then."""
    yielding._luck.seed(0)


@pytest.fixture
def endpoint(tmp_path):
    with sync_server(tmp_path / "server") as address:
        yield address


@pytest.fixture
def devices(tmp_path, endpoint):
    return partial(connected, tmp_path, endpoint)
