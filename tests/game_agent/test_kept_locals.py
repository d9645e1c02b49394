"""A typed function has copies of the frame's variables, which matters only if it outlives the text."""

GAME = """\
calls = []
def play(speed, size):
    breakpoint()
    return speed, size
play(1, 2)
"""


def test_a_notice_names_only_a_variable_that_is_kept(start_host, tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    game = start_host("run", "--no-record", "game.py")
    game.go()
    game.do("sorted([1, 2], key=lambda it: it * size)")
    game.do("calls.append(lambda: speed)")
    assert game.go() == "exit"
    [notice] = [it["message"] for it in game.all("notice") if "keeps the local variable" in it["message"]]
    assert "variable speed " in notice
