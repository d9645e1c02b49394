"""Every pane in the past: across moves, after `present`, after the game's end, and in a replay of a file."""

import re
import sys

from support.screen import eventually

SIZE = 150, 44


def wait_at_tick(terminal, tick, badge="PAST"):
    terminal.wait_until(lambda: re.search(f"{badge}, TICK {tick} +STOPPED", terminal.status), f"tick {tick}")


def wait_for_picture_of(terminal, frame):
    colour = f"{frame % 15 * 17:02x}00ff"
    terminal.wait_until(lambda: terminal.screen.buffer[12][45].bg == colour, f"the picture of frame {frame}")


def track(terminal):
    """Its marks, the column of the first, and its row."""
    found = terminal.wait_for_match(r"^ +0 ([━┃●▲×]{20,}) 700")
    return found[1], found[0].index(found[1]), terminal.text[: found.start()].count("\n")


def test_from_a_crash_to_the_past_and_back(play, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text(f"#!{sys.executable}\nimport sys\nopen('edited', 'w').write(open(sys.argv[-1]).read())")
    editor.chmod(0o755)
    terminal = play("counter.py", size=SIZE, env={"EDITOR": str(editor)})
    terminal.wait_for("ZeroDivisionError", "to go back in time: F7", "F7 back")
    today = (tmp_path / "counter.py").read_text().replace("700 - frame", "today")
    (tmp_path / "counter.py").write_text(today)

    terminal.press("f7")
    wait_at_tick(terminal, 700)
    terminal.wait_for(" PAST   differs from disk ", "1 / (700 - frame)", "before tick 700", "entry 699.")
    terminal.press("s-f8")
    terminal.wait_for(f"{terminal.specs['call']} in ")
    terminal.command("display player.rect.x")
    terminal.click_on("▸ player = ")
    terminal.wait_for("rect = Rect(699, ")
    terminal.press("T")
    wait_at_tick(terminal, 699)
    terminal.wait_for("rect = Rect(698, ", "player.rect.x = 698", "entry 698.")
    assert "entry 699." not in terminal.text
    assert "•" in terminal.row("frame = 698") and "•" not in terminal.row("advance = <function")

    # The mouse scrubs, a mark draws it to its tick, and Enter goes there.
    terminal.press("0", "8", "5", "6")  # the picture, the entities, the HUD and the timeline
    terminal.wait_for("row 698.", "▸ players (1)")
    wait_for_picture_of(terminal, 698)
    marks, left, y = track(terminal)
    assert [at for at, mark in enumerate(marks) if mark == "×"] == [50 * len(marks) // 701, len(marks) - 1]
    terminal.type(f"\x1b[<0;{left + 60};{y + 1}M")
    tick = int(terminal.wait_for_match(r"SNAPSHOT, TICK (\d+)")[1])
    terminal.wait_for(f"row {tick}.", f"tick {tick}: ")
    terminal.type(f"\x1b[<32;{left + marks.index('×') + 1};{y - 3}M")
    terminal.wait_for("SNAPSHOT, TICK 50 ", "No preview of tick 50 is kept")
    terminal.press("enter")
    wait_at_tick(terminal, 50)
    wait_for_picture_of(terminal, 49)
    terminal.click_on("▸ players (1)")
    terminal.wait_for("Player at 49, 0")
    terminal.press("T")
    terminal.wait_for("Player at 48, 0", " tick 49")
    terminal.command("history player.rect.x")
    terminal.wait_for("at the start of ticks")
    terminal.press("escape")
    terminal.wait_until_gone("at the start of ticks")
    terminal.wait_for("player.rect.x = 48 at tick 49")

    terminal.press("f12")
    terminal.wait_for("ZeroDivisionError · tick 700", "▾ advance")
    terminal.press("0", "8")
    terminal.wait_for("Player at 700, 0", "row 700.", "as drawn so far")
    assert "PAST" not in terminal.text
    terminal.press("f5")
    terminal.wait_for("ENDED", "The game has ended. F3 goes back")
    terminal.press("f3")
    wait_at_tick(terminal, 699)
    wait_for_picture_of(terminal, 698)
    terminal.press("f12")
    terminal.wait_for("ENDED", "The game has ended. F3 goes back")
    assert "Player at" not in terminal.text
    terminal.press("f3", "1")
    terminal.wait_for("PAST, TICK 699", f"{terminal.specs['loop']} in ", "1 / (700 - frame)")
    terminal.press("e")
    eventually(lambda: terminal.read(0) and (tmp_path / "edited").exists(), "the editor has run")
    eventually(lambda: (tmp_path / "edited").read_text() == today, "it has opened today's file")


def test_a_replay_of_a_file_has_a_timeline_with_no_times(play, open_terminal, tmp_path):
    live = play("counter.py", size=SIZE)
    live.wait_for("ZeroDivisionError")
    live.command("record save run.hitstop")
    live.wait_for("saved 700 ticks")
    live.close()
    terminal = open_terminal("replay", "run.hitstop", size=SIZE)
    wait_at_tick(terminal, 700, "REPLAY")
    terminal.command("fps")
    terminal.wait_for("a recording holds no frame times")
    terminal.command("goto 2")
    wait_at_tick(terminal, 2, "REPLAY")
    terminal.press("0", "6")
    wait_for_picture_of(terminal, 1)
    assert track(terminal)[0].endswith("×")
    assert " ms" not in terminal.text and "┤" not in terminal.text

    terminal.press(*"T" * 3, *"S" * 60)  # as if held down
    wait_at_tick(terminal, 0, "REPLAY")
    terminal.command("print 6 * 7")
    terminal.press("3")
    terminal.wait_for_match(r"^ 42 ")
    assert "waiting" not in terminal.text and "entry " not in terminal.text
    terminal.press("6", ">", "right", "enter")
    wait_at_tick(terminal, 36, "REPLAY")


def test_ctrl_c_ends_a_search_and_keys_ask_why_and_retry(play):
    terminal = play("counter.py", size=SIZE)
    terminal.wait_for("ZeroDivisionError")
    terminal.command("history sum(__import__('itertools').count()) or frame")
    terminal.wait_until(lambda: re.search("SEARCHING .*replaying tick.*Ctrl-C cancel", terminal.status))
    assert terminal.text.count("replaying tick") == 1
    terminal.press("c-c")
    terminal.wait_for("`history` was cancelled", "ZeroDivisionError · tick 700")

    terminal.click_on("    frame = 700")
    terminal.press("y")
    terminal.wait_for("› why frame")
    wait_at_tick(terminal, 700)
    terminal.press("A")
    terminal.wait_for("STOPPED  counter.py · tick · tick 700")
    assert "PAST" not in terminal.text
