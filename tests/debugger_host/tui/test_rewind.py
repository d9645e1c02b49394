from support.host import GAMES


def test_the_arrows_on_the_graph_move_every_pane_even_after_a_crash(open_terminal):
    terminal = open_terminal("run", GAMES / "live/recorded.py", "raise", "21", size=(140, 40))
    terminal.wait_for("STOPPED")
    terminal.command("continue")
    terminal.wait_for("ENDED")
    terminal.show("HUD")
    terminal.show("Timeline")
    terminal.press("left", "left", "left", "right")
    terminal.wait_for("SNAPSHOT, TICK 19", "tick 19: ", "row 19.")
    terminal.show("Log")
    terminal.wait_for("entry 19.")
    assert "entry 20." not in terminal.text
    terminal.show("Timeline")
    terminal.press("home")
    terminal.wait_for("SNAPSHOT, TICK 0 ", "row 0.")
    terminal.press("W", "enter")
    terminal.wait_for("saved ticks 0 to 20")
    terminal.press("end")
    terminal.wait_for("ENDED", "row 21.")


def test_the_panes_stand_still_while_the_game_runs_on(open_terminal, tmp_path):
    terminal = open_terminal("run", GAMES / "live/recorded.py", "raise", "0", size=(140, 40))
    terminal.wait_for("RUNNING")
    terminal.command("display frame")
    terminal.wait_for_match(r"frame = \d+ +[▁-█]{8}")
    terminal.show("Timeline")
    terminal.press("left")
    tick = int(terminal.wait_for_match(r"SNAPSHOT, TICK (\d+)")[1])
    terminal.command(f"display frame > {tick + 700} and open('far', 'w').close()")
    terminal.wait_until((tmp_path / "far").exists)
    terminal.show("Timeline")
    terminal.press("left")
    tick -= 1
    terminal.click_on("Displays")
    terminal.wait_for(f"tick {tick}: ", f"frame = {tick} ")
    terminal.command("continue")
    terminal.wait_for("RUNNING")
