"""What makes the past fast: checkpoints, the follower and spares. None may show, or stay behind."""

import os
import signal
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from hitstop.game_agent.features.replay.past.thinning import least_missed
from support.host import GAMES, PATIENCE, free_port
from support.processes import is_alive, wait_for_ends
from support.replay import record, write_game

pytestmark = pytest.mark.linux("only Linux forks")
HOARD = GAMES / "replay/hoard.py"
FOLLOWING = {"HITSTOP_FOLLOW": ""}  # the default


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(folder := tmp_path_factory.mktemp("temporary")))
    monkeypatch.setenv("HITSTOP_CHECKS", "all")
    return folder


def until(condition):
    deadline = time.monotonic() + PATIENCE + 20  # a follower starts after ten seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def family(host):
    return psutil.Process(host.process.pid).children(recursive=True)


def command_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def folder_of(process):
    """The name of a replay's own."""
    try:
        paths = [each.path for each in process.open_files() if each.path.endswith("/progress")]
    except (psutil.Error, OSError):
        return ""
    return paths[0].split("/")[-2] if paths else ""


def checkpoints(host):
    """For a moment a new fork has its checkpoint's folder too, so the older process counts."""
    youngest_first = sorted(family(host), key=lambda it: (it.create_time(), it.pid), reverse=True)
    named = ((folder_of(each), each) for each in youngest_first)
    return {int(name.split("-")[1]): each for name, each in named if name.startswith("at-")}


def spawner_of(host):
    children = psutil.Process(host.process.pid).children()
    [spawner] = [each for each in children if "+replayfile" in command_of(each)]
    return spawner


def known_checkpoints(host, temporary):
    """Only when there are no others, and the spawner has opened the pipe of each."""
    kept, spawner, opened = checkpoints(host), spawner_of(host), set()
    for link in Path(f"/proc/{spawner.pid}/fd").iterdir():
        with suppress(OSError):
            opened.add(link.readlink().parent)
    folders = set(temporary.resolve().glob("*/*/at-*"))
    return len(folders) == len(kept) and folders <= opened and kept


def shown(host):
    return psutil.Process(int(host.value("__import__('ctypes').CDLL(None).getpid()")))


def test_a_fork_is_exactly_the_replay_that_it_was(start_host, temporary):
    game = start_host("run", HOARD, 80, "thread", "database", "memory")
    then = {}
    for tick in (5, 15, 25, 35, 45, 55, 65, 78):
        game.go(f"tick {tick - max(then, default=0)}")
        then[tick] = game.value("seen")
    game.go("tick -1")
    kept = until(lambda: max(kept := checkpoints(game), default=0) > 60 and kept)
    assert {(tick - 1) // 10 for tick in kept if tick} <= {0, 2, 4, 6, 7}
    for tick in (*sorted(then, reverse=True)[1:], 5, 65):
        game.go(f"goto {tick}")
        assert game.value("seen") == then[tick]
        if tick in (5, 65):  # each of two forks of one checkpoint runs on, and is checked at every tick
            game.go("goto 77" if tick == 65 else "tick 4")
            assert game.stop["reason"] == "tick"
    game.go("present")
    assert game.value("seen") == then[78] and not game.all("diverged")
    until(lambda: all(map(is_alive, family(game))))
    until(lambda: len(list(temporary.glob("*/*/*"))) == len(checkpoints(game)))


def test_a_checkpoint_that_dies_or_hangs_costs_only_time(start_host, temporary):
    game = start_host("run", HOARD, 40)
    game.go("tick 30")
    then = game.value("seen")
    game.go("tick 2")
    for blow in (signal.SIGKILL, signal.SIGSTOP):
        game.go("goto 30")
        kept = until(lambda: known_checkpoints(game, temporary))
        (nearest := kept[max(kept)]).send_signal(blow)
        game.go("goto 30")
        assert game.value("seen") == then
        until(lambda: not nearest.is_running())


@pytest.mark.parametrize("ending", ["quit", "kill", "restart", "kill the spawner"])
def test_nothing_outlives_its_host(start_host, temporary, ending):
    game = start_host("run", HOARD, 40, port=free_port())  # the game of a killed host goes on dialling
    game.go("tick 20"), game.go("tick -1")
    until(lambda: checkpoints(game))
    spawner = spawner_of(game)
    replays = [spawner, *spawner.children(recursive=True)]
    assert len(replays) > 2 and any(temporary.glob("hitstop-replay-*"))
    if ending == "quit":
        assert game.quit() == 0
    elif ending == "kill":
        replays += [each for each in family(game) if "replay_keeper" in command_of(each)]
        game.process.kill()
    elif ending == "restart":
        game.send("restart")
    else:
        spawner.kill()
        wait_for_ends(replays)
        game.wait_for("error", "complaint", where=lambda it: "starts replays" in it["message"])
        assert game.go("goto 3") and game.stop["tick"] == 3 and game.quit() == 0
    until(lambda: not any(map(is_alive, replays)) and not any(temporary.glob("hitstop-replay-*")))


def test_nothing_outlives_a_host_on_another_machine(start_host, temporary, tmp_path):
    (hidden := tmp_path / "hidden").mkdir()
    write_game(
        hidden, "import psutil\npsutil.Process = lambda pid: int('no such process')", "sitecustomize.py"
    )
    host = start_host(env={"PYTHONPATH": str(hidden)}, port=free_port())
    host.start_game(HOARD, 40, env={"PYTHONPATH": ""})
    host.wait_for("joined")
    host.go("tick 20"), host.go("tick -1")
    spawner = shown(host).parent()
    replays = [spawner, *spawner.children(recursive=True)]
    assert len(replays) > 2 and not family(host) and any(temporary.glob("hitstop-replay-*"))
    host.process.kill()
    until(lambda: not any(map(is_alive, replays)) and not any(temporary.glob("hitstop-replay-*")))


def test_an_engine_from_outside_says_whether_it_can_be_forked(start_host, temporary, tmp_path):
    script = """
        from hitstop.game_agent import add_engine, engine_kit, log, tick

        log("game").warn("a replay starts no thread to write this")

        class Bare(engine_kit.Engine):
            module = "colorsys"
            def install(self, module, services):
                pass

        class Forking(Bare):
            def can_fork(self):
                return True

        import colorsys
        for frame in range(60):
            if frame in (0, 30):
                add_engine(Bare() if frame else Forking())
            sum(range(400_000))
            tick()
    """
    game = start_host("run", write_game(tmp_path, script))
    game.walk("tick 58", "goto 30", "present", "goto 57")  # one is due just before each goal
    assert 0 < max(until(lambda: known_checkpoints(game, temporary))) <= 30


def test_pygame_forks_with_its_mixer_and_a_timer_and_can_still_quit(start_host, temporary, tmp_path):
    script = """
        import numpy, pygame
        pygame.init()
        screen, font = pygame.display.set_mode((64, 48)), pygame.font.Font(None, 20)
        sound, work = pygame.mixer.Sound(bytes(4096)), numpy.ones((300, 300))
        pygame.time.set_timer(pygame.USEREVENT, 5)
        for frame in range(20):
            events, total = len(pygame.event.get()), (work @ work).sum() + sum(range(300_000))
            sum(range(5_000_000 * (frame == 15)))  # far more than a fork costs, so that one is due
            sound.play(), sound.set_volume(0.5), pygame.mixer.Sound(bytes(64))
            screen.blit(font.render(chr(65 + frame), True, "red", "black"), (0, 0))
            pygame.display.flip()
            if frame == 12:
                pygame.mixer.quit(), pygame.mixer.init()
                sound = pygame.mixer.Sound(bytes(4096))
        pygame.quit()
    """
    game = start_host("run", write_game(tmp_path, script), env={"OPENBLAS_NUM_THREADS": "2"})
    assert game.go() == "exit"
    game.go("goto 19")
    until(lambda: max(checkpoints(game), default=0) > 13)
    for tick in (18, 6):
        game.go(f"goto {tick}"), game.go("continue")
        assert (game.stop["reason"], game.stop["tick"]) == ("end", 20)


FOLLOWED = """
    import ctypes, os, time
    from hitstop.game_agent import tick
    frame, work, plan = 0, 0, []
    effect = os.fsencode(os.environ["XDG_CACHE_HOME"]) + b"/effect"  # where even a confined replay may write
    while True:
        frame += 1
        if plan and plan.pop() == "native":
            ctypes.CDLL(None).close(ctypes.CDLL(None).creat(effect, 0o600))
        elif work:
            import late
            late.total += sum(range(work)) + len(open("late.png", "rb").read())
        time.sleep(0.02)
        tick()
"""


def test_a_follower_learns_what_is_appended_and_stops_short_of_native_code(start_host, temporary, tmp_path):
    write_game(tmp_path, "total = 0", "late.py"), write_game(tmp_path, "a picture", "late.png")
    script, effect = write_game(tmp_path, FOLLOWED), Path(os.environ["XDG_CACHE_HOME"], "effect")
    effect.parent.mkdir(exist_ok=True)
    game, unfollowed = start_host("run", script, env=FOLLOWING), start_host("run", script)
    unfollowed.send("continue &"), game.send("continue &")
    until(lambda: checkpoints(game))
    game.go("tick"), game.do("!work = 400_000")
    began = game.stop["tick"]
    game.send("continue &")
    until(lambda: max(checkpoints(game), default=0) > began + 10)
    game.go("tick")
    write_game(tmp_path, "total = 'edited'", "late.py")
    now, tick = game.value("late.total"), game.stop["tick"]
    game.go("tick -1"), game.go("tick")
    assert (game.stop["tick"], game.stop["past"], game.value("late.total")) == (tick, True, now)

    game.go("present"), game.do("!plan.append('native')")
    until(lambda: len([each for each in family(game) if folder_of(each).isdigit()]) == 1)
    game.go("tick 2")
    effect.unlink()
    game.go("tick 2")
    until(lambda: not any(folder_of(each).isdigit() for each in family(game)))
    assert not effect.exists() and not game.all("diverged")
    assert not any("+replayfile" in command_of(each) for each in family(unfollowed))


def test_a_long_file_is_read_through_unasked(start_host, temporary, tmp_path):
    script = """
        from hitstop.game_agent import engine_kit, tick
        for frame in range(400):
            if frame >= 100 and engine_kit.gate.is_replay:  # so that one is due, however dear a fork is
                sum(range(1_000_000))
            tick()
    """
    record(tmp_path, write_game(tmp_path, script))
    game = start_host("replay", "run.hitstop", env=FOLLOWING)
    until(lambda: max(checkpoints(game), default=0) > 100)


def test_without_forks_a_step_back_takes_spares(start_host, temporary, tmp_path):
    script = """
        import ctypes
        from hitstop.game_agent import tick
        def work(microseconds):
            clock = ctypes.CDLL(None).clock  # of the processor, and unseen by the recording
            end = clock() + microseconds
            while clock() < end:
                pass
        work(600_000)
        for frame in range(40):
            tick()
    """
    game = start_host("run", write_game(tmp_path, script), env={"HITSTOP_FORKS": "off"})
    game.go("tick 30"), game.go("goto 28")
    first = shown(game)
    spares = until(lambda: len(them := set(first.parent().children()) - {first}) == 3 and them)
    game.go("present"), game.go("tick 5"), game.go("goto 35")
    assert shown(game) in spares and game.value("frame") == "34"
    assert game.quit() == 0
    until(lambda: not any(map(is_alive, spares)) and not any(temporary.glob("hitstop-replay-*")))


def test_a_step_back_takes_one_replay_where_the_last_has_passed_the_statement(start_host, tmp_path):
    script = """
        def add(number):
            number += 1
            return number
        total = 0
        total = add(total)
        total = add(total)
        raise ValueError(total)
    """
    game = start_host("run", write_game(tmp_path, script), env={"HITSTOP_FORKS": "off"})
    game.go()
    walk = []
    for step in "reverse-next", "reverse-next", "reverse-step", "reverse-next", "reverse-finish":
        game.go(step)
        words = shown(game).cmdline()  # the spawner numbers the folders of its replays
        walk.append((game.stop["line"], int(Path(words[words.index("+replayfolder") + 1]).name)))
    assert walk == [(8, 1), (7, 2), (4, 3), (3, 4), (6, 5)]  # replay 0 has found the live stop


def test_a_later_replay_makes_fewer_checks_and_departs_at_the_same_tick(start_host, temporary, tmp_path):
    script = """
        import ctypes
        from hitstop.game_agent import tick
        for frame in range(120):
            unrecorded = ctypes.CDLL(None).getpid() if frame == 40 else 0
            tick()
    """
    game = start_host("run", write_game(tmp_path, script), env={"HITSTOP_FORKS": "off"})
    game.go("tick 110")
    for last_good in ("", "(the last good check was at tick 37)"):
        game.go("goto 100")
        assert (game.stop["reason"], game.stop["tick"]) == ("diverged", 41)
        assert last_good in game.stop["message"]
        game.go("present")


def test_thinning_is_dense_near_the_place_and_the_present_and_even_elsewhere():
    kept, place = [0], 50_000
    for tick in sorted({*range(100, 100_001, 100), *(place - 2**power for power in range(7))}):
        kept.append(tick)
        if len(kept) > 80:
            kept.remove(least_missed(kept, place))
    gaps = {after: after - before for before, after in pairwise(kept)}
    assert kept[0] == 0 and max(gaps.values()) < 3 * 100_000 / 80
    assert gaps[100_000] == 100 and place in kept and gaps[place] <= 32
    assert least_missed([1, 2, 3], 0, needed={1, 2, 3}) is None
