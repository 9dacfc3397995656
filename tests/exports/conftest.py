import pytest

from tests.exports.support import Room


@pytest.fixture
def room(tmp_path):
    made = Room(tmp_path / "data")
    yield made
    made.close()
