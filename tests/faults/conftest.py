import pytest

from support.mock_game import MockGame


@pytest.fixture
def mock_game():
    games = []

    def start(port, *arguments, **info):
        games.append(MockGame(port, *arguments, **info))
        return games[-1]

    yield start
    for game in games:
        game.close()
