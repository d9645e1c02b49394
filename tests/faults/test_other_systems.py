"""What differs on Windows, as far as it can be shown anywhere."""

from hitstop.debugger_host.backends.launch import describe_end


def test_a_crash_status_is_named():
    assert describe_end(0xC0000005) == (0xC0000005, "crashed with status 0xC0000005")
    assert describe_end(0xFFFFFFFF) == (0xFFFFFFFF, "")


def test_what_a_game_prints_is_read_in_the_encoding_that_it_writes(start_host, tmp_path):
    (tmp_path / "game.py").write_text("print('Zoë €', end='')", "utf-8")
    host = start_host("run", "game.py", env={"PYTHONIOENCODING": "cp1252:strict"})
    assert (host.go(), host.output()) == ("exit", "Zoë €")
