import compileall
import os
import signal
import sqlite3  # noqa: F401  conda's needs its own C++ library, so it comes before any engine
import sys
from contextlib import closing

import pytest
from hypothesis import settings

from support.forked_host import CAN_FORK
from support.host import GAMES, Host
from support.screen import BareScreen, Screen
from support.source import PACKAGES, ROOT
from support.systems import MARKS, belongs_here, mark_by_fixtures, user_folders

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")

ENGINES = ["settrace", "monitoring"] if sys.version_info >= (3, 12) else ["settrace"]
AGENT_TESTS = {"game_agent", "replay", "engines"}  # the folders whose subject is not how a host starts


def pytest_configure(config):
    config.addinivalue_line("markers", "conformance: runs once for each way of tracing, or compares them")
    config.addinivalue_line("markers", "wine: one of the few that .ci/windows has the time for")
    for mark, (meaning, _) in MARKS.items():
        config.addinivalue_line("markers", f"{mark}: {meaning}")
    # A shell starts a background job with SIGINT ignored, and every game would inherit that.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    # Hundreds of processes import the source, and none writes bytecode under PYTHONDONTWRITEBYTECODE.
    if not hasattr(config, "workerinput"):
        for package in PACKAGES:
            compileall.compile_dir(config.rootpath / package, quiet=1)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "tracing" in item.fixturenames:
            item.add_marker("conformance")
        mark_by_fixtures(item)
    config.hook.pytest_deselected(items=[item for item in items if not belongs_here(item)])
    items[:] = filter(belongs_here, items)
    items.sort(key=lambda item: not item.get_closest_marker("first"))


@pytest.fixture(autouse=True)
def private_machine(request, tmp_path_factory, monkeypatch):
    """No test sees the user's key, history or screen."""
    for name, folder in user_folders(tmp_path_factory.mktemp("home")).items():
        monkeypatch.setenv(name, folder)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "HITSTOP_PLACEMENT", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)  # or a .venv above the checkout would run the games
    monkeypatch.setenv("HITSTOP_KEY", os.urandom(20).hex())
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setenv("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    monkeypatch.setenv("HITSTOP_FOLLOW", "off")  # or a slow machine would add a follower to any test
    monkeypatch.setenv("HITSTOP_TICK_PATIENCE", "inf")  # or a notice
    monkeypatch.setenv("HITSTOP_SILENCE_PATIENCE", "inf")  # or it would call a game that has no turn silent
    # These only save work: each shader is compiled once a run, and numpy starts no threads that spin.
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "shaders"))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    if request.node.get_closest_marker("apart"):  # and the agent is lent once for each worker
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def start_host(request, tmp_path):
    """start_host() waits for games; start_host("run", "game.py") starts one. It works in tmp_path."""
    hosts = []
    is_forked = CAN_FORK and request.path.relative_to(ROOT / "tests").parts[0] in AGENT_TESTS

    def start(action=None, *arguments, env=None, folder=tmp_path, port=0):
        words = [*filter(None, [action]), "--json", "--port", str(port), *map(str, arguments)]
        hosts.append(Host(words, folder, env, is_forked=is_forked and "PYTHONPATH" not in (env or {})))
        return hosts[-1]

    yield start
    for host in hosts:
        host.close()


@pytest.fixture
def screen():
    with closing(Screen()) as screen:
        screen.set_repeating(False)
        yield screen


@pytest.fixture
def bare_screen():
    with closing(BareScreen()) as screen:
        yield screen


def _debugger(start_host, options, base_env):
    def debug(game, *arguments, at=None, env=None):
        host = start_host("run", *options, GAMES / game, *arguments, env=base_env | (env or {}))
        host.script = GAMES / game
        if at:
            host.set(at)
            assert host.go() == at
            host.do(f"delete {host.spec(at)}")
        return host

    return debug


@pytest.fixture
def run(start_host):
    """run("calls.py", at="call") debugs a game of tests/games with default settings, up to a marker."""
    return _debugger(start_host, [], {})


@pytest.fixture(
    params=[f"{engine}-{placement}" for engine in ENGINES for placement in ("compiled", "events")]
)
def tracing(request):
    """Each engine, with breakpoints compiled in and by events alone."""
    engine, placement = request.param.split("-")
    return engine, placement


@pytest.fixture
def debug(start_host, tracing):
    """As `run`, for the conformance suite: the test runs once for each way of tracing."""
    engine, placement = tracing
    return _debugger(start_host, ["--engine", engine], {"HITSTOP_PLACEMENT": placement})
