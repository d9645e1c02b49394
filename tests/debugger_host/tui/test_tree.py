import pytest

WIDE = (160, 50)


@pytest.fixture
def tree(play):
    """Stopped before a call, with the cursor on `player`, which is open."""
    terminal = play(at="call", size=WIDE)
    terminal.click_on("▸ player = ")
    terminal.wait_for(" hp = 10")
    return terminal


def is_marked(terminal, text):
    return "│•" in terminal.row(text)


def test_keys_open_and_close(play, size):
    terminal = play(at="call", size=size)
    terminal.show("Stack")
    terminal.press("down", "down", "right")
    terminal.wait_for("▾ player", "▸ bag = ")
    terminal.press("down", "left", "left")
    terminal.wait_until_gone("▸ bag = ")


def test_what_was_open_stays_open_and_what_changed_is_marked(tree):
    tree.press("n")
    tree.wait_for(" hp = 7", "Player.hurt() returned 7", " left = 7")
    assert [is_marked(tree, each) for each in (" hp = 7", " left = 7", " rounds = 2")] == [True, True, False]
    tree.press("n")
    tree.wait_for("   damage = 6")
    assert not is_marked(tree, " hp = 7")


def test_a_property_runs_only_on_request_and_only_once(tree):
    tree.press("n")
    tree.wait_for(" hp = 7")
    tree.click_on("power = property")
    assert not is_marked(tree, "power = 49")
    tree.press("n")
    tree.wait_for("   damage = 6", "power = property")
    tree.command("print CALLS")
    tree.wait_for("['power']")


def test_a_value_is_edited_in_place(tree):
    tree.click_on(" hp = 10")
    tree.press("e")
    tree.wait_for("player.hp = › 10")
    tree.press("c-u", *"lots", "enter")
    tree.wait_for("NameError", "player.hp = › lots")
    tree.press("c-u", *"rounds * 50", "enter")
    tree.wait_for(" hp = 100")
    tree.press("n")
    tree.wait_for("returned 97")


def test_a_value_is_edited_in_its_own_frame(play):
    terminal = play(at="hurt", size=WIDE)
    terminal.click_on("▾ Player.hurt")
    terminal.press("down", "right")
    terminal.click_on(" rounds = 2")
    terminal.press("e", "5", "enter")
    terminal.wait_for(" rounds = 25", "in Player.hurt")


def test_pins_follow_the_steps_and_keep_their_last_value_while_the_game_runs(tree):
    tree.click_on(" hp = 10")
    tree.press("w", "a", *"damage + 100", "enter")
    tree.wait_for("player.hp = 10", "damage + 100 = 103")
    tree.press("n")
    tree.wait_for("player.hp = 7")
    tree.press("c")
    tree.wait_for("RUNNING", "player.hp = 7", "at the last stop")
    tree.press("home", "w")
    tree.wait_until_gone("player.hp = 7")


def test_a_big_list_is_paged_and_filtered(play):
    terminal = play(at="fight_return", size=WIDE)
    terminal.click_on("▸ numbers")
    terminal.wait_for("[0] = 1000")
    terminal.press("]")
    terminal.wait_for("↑ 100 before", "[100] = 1100")
    terminal.press("#", *"340", "enter")
    terminal.wait_for("[349] = 1349")
    terminal.click_on("↑ 340 before")
    terminal.wait_for("[240] = 1240")
    terminal.press("/", *"33]", "enter")
    terminal.wait_for("4 of 350 match", "[33] = 1033", "[333] = 1333")


def test_choosing_a_frame_moves_the_source(play):
    terminal = play(at="hurt")
    terminal.click_on("▸ fight")
    terminal.wait_at("call")
    terminal.wait_for("rounds = 2")


def test_other_threads_are_in_the_tree(play):
    terminal = play("threaded.py", at="started", size=WIDE)
    terminal.click_on("▸ loader")
    terminal.click_on("▸ load ")
    terminal.wait_for("asset = 'tiles.png'", " in load ")


def test_a_surface_previews_in_half_blocks(play, size):
    terminal = play("sprite.py", at="painted", size=size)
    terminal.click_on("▸ flag")
    x, y = terminal.find("▀▀▀▀")
    column = [terminal.screen.buffer[row][x] for row in range(y, size[1])]
    colours = [colour for cell in column if cell.data == "▀" for colour in (cell.fg, cell.bg)]
    assert colours == ["ff0000"] * (len(colours) // 2) + ["0000ff"] * (len(colours) // 2)


def test_a_watch_is_set_from_the_tree_and_listed(tree):
    tree.click_on(" hp = 10")
    tree.press("W")
    tree.wait_for("◎ watch player.hp")
    tree.press("c")
    tree.wait_for("· watch", " in Player.hurt")
    tree.show("Breakpoints")
    tree.press("end", "x")
    tree.wait_until_gone("◎")


def test_the_cursor_is_where_it_was_after_the_game_has_run(play):
    terminal = play(at="idle")
    terminal.click_on("▸ Globals")
    terminal.click_on("CALLS = []")
    terminal.press("b", "c")
    terminal.wait_for("The game is running")
    terminal.press("b")
    terminal.wait_for("STOPPED")
    assert terminal.cell("CALLS = []").bg == "005f87"
