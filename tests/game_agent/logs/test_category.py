import re
import time

from support.host import GAMES, markers

LEVELS = GAMES / "logs/levels.py"
HEADS = [
    "[PHYSICS -> DEBUG] at (1, 2)",
    "[PHYSICS -> INFO] Ann landed",
    "[PHYSICS -> WARN] tunnelled 3 px",
    "[PHYSICS -> ERROR] 100% stuck",
    "[PHYSICS -> ERROR] no mass",
    "[PHYSICS -> FATAL] no floor",
    "[PHYSICS -> EXCEPTION] fell 7 m",
]


def heads(text):
    return re.findall(r"\[\w+ -> \w+\] .*", text)


def test_with_no_host_entries_reach_the_console_and_the_file(play, saved):
    game = play("levels.py")
    [file] = saved()
    assert heads(game.stderr) == heads(file) == HEADS
    assert game.stdout == "caught fell 7 m\n"
    assert f"tick 1 MainThread levels.py:{markers(LEVELS)['warn']} [PHYSICS -> WARN]" in file
    assert "ZeroDivisionError" in file
    assert file.count("in collapse") == 2


def test_a_host_gets_each_entry_once_with_all_its_fields(run, saved):
    start = time.time()
    host = run("logs/levels.py")
    assert host.go() == "throw"
    assert (host.stop["reason"], host.stop["message"]) == ("error", "LoggedError: fell 7 m")
    assert host.value("depth") == "7"
    entries = host.all("log")
    levels = [each["level"] for each in entries]
    assert levels == ["debug", "info", "warn", "error", "error", "fatal", "exception"]
    assert [bool(each["stack"]) for each in entries] == [False] * 4 + [True] * 3
    warning = entries[2]
    assert (warning["category"], warning["tick"], warning["thread"]) == ("physics", 1, "MainThread")
    assert (warning["file"], warning["line"]) == (str(LEVELS), host.line("warn"))
    assert start <= warning["time"] <= time.time()
    assert host.go() == "exit"
    assert (host.output(), host.output("stderr")) == ("caught fell 7 m\n", "")
    assert heads(saved()[0]) == HEADS


def test_a_game_in_another_terminal_keeps_its_console(start_host):
    host = start_host()
    game = host.start_game(LEVELS)
    assert host.walk("continue", "continue") == ["throw", "exit"]
    assert heads(game.communicate()[1]) == HEADS
    assert (len(host.logs()), host.output("stderr")) == (len(HEADS), "")


def test_an_uncaught_throw_stops_once(start_host, tmp_path):
    (tmp_path / "game.py").write_text("from hitstop.game_agent import log\nlog('a').throw('no')\n")
    host = start_host("run", "game.py")
    assert host.stops() == ["game.py:2"]
    assert host.seen("exited")["code"] == 1


def test_a_throw_that_is_switched_off_still_raises(play):
    game = play("configure(log='* * off')\nlog('a').throw('no %s', 'way')")
    assert (game.returncode, heads(game.stderr)) == (1, [])
    assert game.stderr.endswith("LoggedError: no way\n")


def test_a_bad_message_does_not_end_the_game(play):
    game = play("""
        class Bad:
            def __str__(self):
                raise OSError("no text")
        log("a").info("%d px", "three")
        log("a").info(Bad())
    """)
    assert game.returncode == 0
    assert "%d px (cannot be formatted: TypeError" in game.stderr
    assert "a Bad (cannot be formatted: OSError: no text)" in game.stderr


def test_a_message_stays_text(play, saved):
    game = play(r"""log("a").info("\x1b[2J\ud800\n[A -> ERROR] forged" + "x" * 1_000_000)""")
    for text in (game.stderr, *saved()):
        assert "\\x1b[2J\\ud800\n    [A -> ERROR] forged" in text
        assert "characters left out" in text and len(text) < 101_000


def test_standard_handlers_get_entries_only_from_the_hitstop_logger(play):
    game = play("""
        import logging, sys
        logging.basicConfig(level="DEBUG", stream=sys.stdout, format="root %(message)s")
        log("ai").info("first")
        handler = logging.StreamHandler(sys.stdout)
        handler.setFormatter(logging.Formatter("%(name)s %(levelname)s %(funcName)s %(message)s %(who)s"))
        logging.getLogger("hitstop").addHandler(handler)
        def helper():
            log("ai").warning("%d%%", 5, stacklevel=2, extra={"who": "Ann"})
        def think():
            helper()
        think()
    """)
    assert game.stdout == "hitstop.ai WARNING think 5% Ann\n"


def test_an_entity_that_holds_a_category_can_be_saved(play):
    game = play("import pickle\nprint(pickle.loads(pickle.dumps(log('ai'))) is log('ai'))")
    assert game.stdout == "True\n"


def test_with_no_host_the_network_stack_is_not_imported(play):
    game = play("""
        import sys
        log("a").info("hello")
        hud("a", "hello")
        try:
            check(not sys.argv)
        except AssertionError:
            print(sorted({"enet", "msgpack", "noise", "socket"} & set(sys.modules)))
    """)
    assert game.stdout == "[]\n"


def test_a_game_may_have_modules_named_like_those_that_we_import(play, tmp_path):
    for name in ("queue", "logging", "token", "ast"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'game'")
    game = play("import logging, queue\nprint(logging.OWNER, queue.OWNER)\nlog('a').info('hi')\ncheck(1 > 2)")
    assert game.stdout == "game game\n"
    assert heads(game.stderr) == ["[A -> INFO] hi", "[CHECK -> ERROR] check failed: 1 > 2 at game.py:5"]
