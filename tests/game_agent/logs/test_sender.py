import subprocess

import pytest

from support.host import free_port


def messages(host, category):
    return [entry["message"] for entry in host.all("log") if entry["category"] == category]


@pytest.mark.parametrize(("ending", "landing"), [("exit", "exited"), ("raise", "stopped")])
def test_a_burst_arrives_whole_and_in_order_before_the_end(run, ending, landing):
    host = run("logs/burst.py", ending)
    host.go()
    assert host.events[-1]["event"] == landing
    assert messages(host, "a") == messages(host, "b") == [str(number) for number in range(10_000)]
    if ending == "raise":
        host.go()
    assert messages(host, "end") == ["last words"]


def test_a_flood_loses_low_levels_first_and_says_how_many(run):
    host = run("logs/flood.py")
    assert host.go() == "exit"
    levels = [entry["level"] for entry in host.all("log")]
    dropped = [notice for notice in host.all("notice") if "dropped" in notice]
    assert (levels.count("info"), levels.count("error")) == (1, 5)
    assert {level for notice in dropped for level in notice["levels"]} == {"debug"}
    assert levels.count("debug") + sum(notice["dropped"] for notice in dropped) == 5000
    assert host.logs()[-1].startswith("4999 ")


def test_a_pause_is_answered_during_an_endless_flood(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import log\nwhile True:\n    log('flood').error('the same')\n"
    )
    host = start_host("run", "game.py")
    host.send("continue &")
    host.wait_for("log")
    assert host.go("pause").startswith("game.py")


def test_a_game_that_attaches_itself_sends_its_last_words(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import attach, log\nlog('a')\nattach()\nlog('a').info('bye')\n"
    )
    host = start_host()
    host.start_game("game.py", launcher=False)
    assert host.go() == "exit"
    assert host.logs() == ["bye"]


def test_a_host_that_joins_late_gets_the_newest_entries(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import log\n"
        "input()\n"
        "for number in range(5000): log('a').info('%d', number)\n"
        "print(flush=True)\n"
        "input()\n"
    )
    first = start_host(port=free_port())
    game = first.start_game("game.py", stderr=subprocess.DEVNULL)
    first.send("continue &")
    first.do("print 1")
    first.quit()
    game.stdin.write("\n")
    game.stdin.flush()
    game.stdout.readline()
    second = start_host(port=first.port)
    second.seen("notice", lambda notice: "from while there was no host are not shown" in notice["message"])
    second.wait_for("log", where=lambda entry: entry["message"] == "4999")
    assert 1000 < len(second.logs()) < 2000
    assert not [notice for notice in second.all("notice") if "dropped" in notice]


@pytest.mark.posix("it has no fork")
def test_a_forked_child_sends_its_own_entries_and_not_its_parents(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import os\n"
        "from hitstop.game_agent import log\n"
        "log('a').info('parent'); print('parent')\n"
        "if not os.fork():\n"
        "    log('a').info('child')\n"
        "    os._exit(0)\n"
        "os.wait()\n"
    )
    host = start_host()
    host.start_game("game.py")
    host.send("continue")
    host.wait_for("exited", where=lambda event: event["game"] == 1)
    assert (sorted(host.logs()), host.output()) == (["child", "parent"], "parent\n")
