import os
import shutil
from contextlib import suppress
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
from pathlib import Path

import pytest

from devices import connected
from in_anki.quick_votes import FOLDER_VARIABLE, ONE_MODEL_VARIABLE, speed_up
from in_anki.sync_server import sync_server
from learners import read_learners
from real_anki import real_collection, student_collection
from run import SHARED
from sample_collection import SampleCollection
from ssp_mmc.anki_io import yielding
from ssp_mmc.operations import solve
from ssp_mmc.operations.solve import policy_of


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    for variable in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path.parent / f"{tmp_path.name}-cache"))


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Returns a folder that `fill` fills, once for all of the test run's processes."""
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def folder(name, fill=lambda _folder: None):
        if not (common / name).exists():
            unfinished = tmp_path_factory.mktemp("unfinished")
            fill(unfinished)
            with suppress(OSError):  # Another process may have been quicker.
                unfinished.rename(common / name)
        return common / name

    return folder


@pytest.fixture(autouse=True, scope="session")
def _each_vote_once(made_once):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(made_once("votes", lambda new: (new / "made").touch())))
        speed_up(solve)
        yield


@pytest.fixture(autouse=True)
def _models_that_vote(request, monkeypatch):
    needs_all = request.node.get_closest_marker("every_model")
    monkeypatch.setenv(ONE_MODEL_VARIABLE, "" if needs_all else "yes")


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


@pytest.fixture
def real(shared, made_once, tmp_path):
    """Gives a fresh collection from one of the real logs."""

    def make(log, fsrs=True):
        name = f"{log}-{fsrs}.anki2"
        options = ["--fsrs"] * fsrs
        folder = made_once(name, lambda folder: real_collection(log, folder / name, *options))
        return shutil.copyfile(folder / name, tmp_path / name)

    return make


@pytest.fixture
def student(shared, made_once, tmp_path):
    """Gives the busy student, with every preset's policy stored but nothing switched on."""

    def make(name="student", fsrs=True):
        def fill(folder):
            made = SampleCollection(student_collection(folder / "collection.anki2"))
            made.col.set_config("fsrs", fsrs)
            view = made.view()
            for preset in view.presets_with_cards():
                policy_of(view, preset)
            view.store.save()
            made.close()

        folder = shutil.copytree(made_once(f"student-{fsrs}", fill), tmp_path / name)
        made = SampleCollection(folder / "collection.anki2")
        made.keeps_up = False
        return made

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
