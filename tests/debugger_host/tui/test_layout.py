WIDE = (160, 50)


def test_a_stop_shows_source_function_and_locals_with_no_key_pressed(play, size):
    terminal = play(at="call", size=size)
    terminal.wait_for("def fight(player, rounds):", "in fight", "rounds = 2", "damage = 3", "▸ main")
    assert "▶" in terminal.row("left = player.hurt(damage)")
    assert all(text in terminal.status for text in ("STOPPED", "arena.py · breakpoint", "F5 continue"))
    assert terminal.cell("def fight").fg != terminal.cell("player, rounds").fg


def test_function_keys_step_and_pause(play, size):
    terminal = play(at="call", size=size)
    for key, marker in [("f11", "hurt"), ("f10", "hurt_return")]:
        terminal.press(key)
        terminal.wait_at(marker)
    terminal.press("s-f11")
    terminal.wait_for("Player.hurt() returned 7", " in fight")
    for key in ("f6", "c-c"):
        terminal.press("f5")
        terminal.wait_for("RUNNING", "F6 pause", "the fight is over")
        terminal.press(key)
        terminal.wait_for("STOPPED", "· pause")


def test_letters_step_in_the_source_pane_even_when_typed_ahead(play):
    terminal = play(at="fight")
    terminal.press("tab", "n", "s", "n")
    terminal.wait_at("hurt_return")
    assert "c continue" in terminal.status
    terminal.press("u")
    terminal.wait_at("call")
    assert "▷" in terminal.row("left = player")
    terminal.press("c")
    terminal.wait_for("RUNNING")


def test_resizing_lays_the_panes_out_again(play):
    terminal = play(at="call")
    assert "1 hit" not in terminal.text
    terminal.resize(*WIDE)
    terminal.wait_for("1 hit", "def power", "rounds = 2")
    for size in [(30, 8), (12, 4), (80, 24)]:
        terminal.resize(*size)
        terminal.wait_for("STOPPED", "▶")
    terminal.wait_for("rounds = 2")


def test_any_pane_can_fill_the_screen(play):
    terminal = play(at="call", size=WIDE)
    for title in ("Source", "Stack", "Log", "Breakpoints"):
        terminal.show(title)
        terminal.press("z")
        terminal.wait_until_gone("│")
        assert title in terminal.focused
        terminal.press("escape")
        terminal.wait_for("│", "rounds = 2", "1 hit")


def test_a_breakpoint_brings_back_the_source_that_another_tab_covered(play):
    terminal = play(at="fight", more="{after_call}")
    terminal.show("Minimap")
    terminal.wait_until_gone("def fight")
    terminal.command("continue")
    terminal.wait_at("after_call")


def test_help_lists_the_keys_of_the_focused_pane_first(play):
    terminal = play(at="call")
    terminal.show("Stack")
    terminal.press("?")
    terminal.wait_for("─ Keys ─", "Give it a new value")
    terminal.press(*["pagedown"] * 9)
    terminal.wait_until_gone("Give it a new value")
    terminal.press("escape")
    terminal.wait_for("rounds = 2")


def test_a_hint_in_the_status_line_can_be_clicked(play):
    terminal = play(at="call")
    terminal.click_on("F11 step")
    terminal.wait_at("hurt")


def test_an_error_shows_at_the_raise_with_its_cause(play, size):
    terminal = play("broken.py", size=size)
    terminal.wait_at("raise")
    terminal.wait_for("caused by KeyError: 'cave'", "name = 'cave'")
    assert "ValueError" in terminal.status
    assert terminal.find(" ValueError: no level cave")[1] <= terminal.find("▶")[1] + 2
    terminal.show("Log")
    terminal.press("z")
    terminal.wait_for("The above exception was the direct cause", "return levels[name]")
