import os
import shutil

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from learners import read_learners
from real_anki import SHARED, real_collection
from shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    made = Shelf(tmp_path / "collection.anki2")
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


@pytest.fixture(scope="session")
def learners(shared):
    return read_learners("typical") + read_learners("struggling")
