def entries(host):
    return [(each["category"], each["level"], each["message"]) for each in host.all("log")]


def test_loggers_and_warnings_are_forwarded_and_behave_as_in_a_plain_run(run, play, tmp_path):
    host = run("logs/standard.py")
    assert host.go() == "exit"
    *ordinary, captured = entries(host)
    assert ordinary == [
        ("ai.paths", "info", "found 3"),
        ("net", "warn", "not propagated"),
        ("warnings", "warn", "UserWarning: old call"),
        ("ai.paths", "error", "lost"),
        ("ai.paths", "fatal", "no way"),
    ]
    assert captured[0] == "py.warnings"
    info, _, warning, error, fatal, _ = host.all("log")
    assert (info["line"], warning["line"]) == (host.line("info"), host.line("warning"))
    assert "KeyError: 'key'" in error["stack"] and "no way" in fatal["stack"]
    plain = play("standard.py")
    assert (host.output(), host.output("stderr")) == (plain.stdout, plain.stderr)
    assert not (tmp_path / "Saved").exists()


def test_rules_reach_below_a_loggers_level_without_changing_what_its_handlers_get(run, play):
    host = run("logs/standard.py")
    for rule in ("* * off", "ai debug on", "* fatal on"):
        host.do(f"log {rule}")
    assert host.go() == "exit"
    assert host.logs() == ["below its level", "no way"]
    assert host.output() == play("standard.py").stdout


def test_a_star_does_not_reach_below_a_loggers_level(run):
    host = run("logs/standard.py")
    host.do("log * * on")
    host.go()
    assert host.logs()[0] == "found 3"


def test_detaching_takes_the_patches_out(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import asyncio, faulthandler, logging, threading, warnings\n"
        "from hitstop.game_agent import attach\n"
        "owners = logging.Logger, threading.Thread, asyncio.BaseEventLoop\n"
        "def look():\n"
        "    return [*map(dict, map(vars, owners)), warnings._showwarnmsg_impl, faulthandler.is_enabled()]\n"
        "before = look()\n"
        "attach()\n"
        "assert look() != before\n"
        "breakpoint()\n"
        "while look() != before: pass\n"
    )
    host = start_host()
    host.do("log ai debug on")
    game = host.start_game("game.py", launcher=False)
    host.go()
    assert host.stop["reason"] != "error"
    host.do("detach")
    assert game.wait(60) == 0
