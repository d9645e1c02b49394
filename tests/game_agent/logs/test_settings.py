import pytest

EVERY_PAIR = """
    class Costly:
        def __str__(self):
            print("formatted")
            return "x"
    for name in ("ai", "ai.paths", "aim"):
        for level in ("debug", "info", "error"):
            getattr(log(name), level)("%s", Costly())
"""


def shown(game):
    pairs = [line.split("]")[0][1:].lower().replace(" -> ", " ") for line in game.stderr.splitlines()]
    assert game.stdout.count("formatted") == len(pairs), "an entry that is off must not be formatted"
    return pairs


def test_the_table_switches_pairs_and_a_later_rule_wins(play, tmp_path):
    rules = '["* * off", "AI * on", "ai.paths debug off", "* error on", "ai info off"]'
    (tmp_path / "pyproject.toml").write_text(f"[tool.hitstop]\nlog = {rules}\n")
    assert shown(play(EVERY_PAIR)) == ["ai debug", "ai error", "ai.paths error", "aim error"]


def test_code_outranks_the_table_and_reaches_categories_that_exist(play, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\nlog = ["* * off"]\n')
    assert shown(play("    log('aim'); configure(log='aim info on')" + EVERY_PAIR)) == ["aim info"]


def test_release_mode_shows_only_errors_whatever_the_game_has_switched_on(play):
    game = play("    configure(log='ai debug on')" + EVERY_PAIR, options=["-O"])
    assert shown(game) == ["ai error", "ai.paths error", "aim error"]


def test_the_host_outranks_the_game_and_switches_live(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import configure, log\n"
        "configure(log='ai debug off')\n"
        "for turn in range(2):\n"
        "    log('ai').debug('think %d', turn)\n"
        "    log('physics').warn('fall %d', turn)\n"
        "    breakpoint()\n"
    )
    host = start_host("run", "game.py")
    host.do("log ai debug on")
    host.go()
    assert host.logs() == ["think 0", "fall 0"]
    assert host.do("log * warning off") == "log ai debug on\nlog * warn off"
    host.stops()
    assert host.logs() == ["think 0", "fall 0", "think 1"]


@pytest.mark.parametrize(
    ("command", "cause"), [("log ai loud on", "no level 'loud'"), ("log ai", "CATEGORY LEVEL on|off")]
)
def test_a_bad_rule_at_the_prompt_is_refused(start_host, command, cause):
    assert cause in start_host().error(command)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("log-files = 0", "log_files must be a whole number from 1 up, not 0"),
        ("colour = 1", "there is no setting 'colour'"),
        ('log = ["ai loud on"]', "there is no level 'loud'"),
        ("log = [", "cannot read"),
    ],
)
def test_a_bad_table_costs_one_line_and_the_game_runs(play, tmp_path, line, cause):
    (tmp_path / "pyproject.toml").write_text(f"[tool.hitstop]\n{line}\n")
    complaint, entry = play("log('ai').info('hello')").stderr.splitlines()
    assert cause in complaint and "pyproject.toml" in complaint
    assert entry == "[AI -> INFO] hello"


def test_a_bad_setting_in_code_raises(play):
    assert "ValueError: hud_rows must be a whole number from 1 to 100" in play("configure(hud_rows=0)").stderr
