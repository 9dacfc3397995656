import shutil

import pytest

from tests.journal.support import write_story


@pytest.fixture(scope="session")
def _story(tmp_path_factory):
    return write_story(tmp_path_factory.mktemp("story") / "data")


@pytest.fixture
def folder(_story, tmp_path):
    """A copy of the story's data folder, with its key."""
    return shutil.copytree(_story, tmp_path / "data")
