"""Panda3D's sources, in a real window."""

import shutil

import pytest

from hitstop.game_agent.engines.panda3d.sources.buttons import put_buttons, take_buttons
from support.host import GAMES, PATIENCE
from support.needs import need_module
from support.replay import (
    assert_replays,
    feed,
    killed_if_late,
    read_until,
    record,
    replay,
    start_recording,
    write_game,
)
from support.screen import eventually

NO_DESKTOP = {"DISPLAY": "none"}  # without a name, Panda would try the machine's first display
MORE_FRAMES = """\
        self.graphicsEngine.renderFrame()
        self.taskMgr.add(lambda task: self.eventMgr.doEvents() or self.win.getProperties() and task.cont)
"""


@pytest.fixture(autouse=True)
def panda3d():
    need_module("panda3d")


def copy_game(name, folder):
    return shutil.copy(GAMES / "replay" / name, folder)


def edit(path, after, lines):
    text = path.read_text("utf-8")
    assert after in text
    path.write_text(text.replace(after, after + lines, 1), "utf-8")


def test_keys_pointer_gui_and_window_replay_unseen(tmp_path, screen):
    lines = []

    def until(text):
        if not lines or text not in lines[-1]:
            lines.extend(read_until(game, text).splitlines(keepends=True))

    with start_recording(tmp_path, copy_game("panda3d_input.py", tmp_path), env=screen.env) as game:
        try:
            until("camera")
            window = screen.window()
            screen.point_at(20, 20)
            until("'watcher', (-0.8333")
            screen.do("click", 1)
            until("clicked")
            screen.point_at(120, 90)
            until("'watcher', (0.0, 0.0)")
            screen.do("mousedown", 1)
            until("mouse1")
            screen.point_at(140, 80)
            until("'watcher', (0.1666")
            screen.do("mouseup", 1, "click", 4, "keydown", "a")
            until("True) ('size'")
            screen.do("keyup", "a", "key", "shift+b", "F9", "Return")
            until("entered aB")
            screen.do("windowsize", window, 300, 150)
            until("'size', 300, 150")
            screen.do("click", 2)
            until("'size', 200, 120")
            screen.do("windowminimize", window)
            until("False True")
            screen.activate(window)
            until("True False")
            screen.ask_to_close()
            with killed_if_late(game):
                lines += game.stdout
            assert game.wait(PATIENCE) == 0 and "hitstop:" not in game.stderr.read()
        finally:
            game.kill()
    printed = "".join(lines)
    for heard in ("wheel_up", "raw-a", "time-a", "shift-b", "f9", r"offer ('\u304b\u306a',)"):
        assert f"\n{heard}" in printed
    assert "'camera', 0.0, 0.0, 0.0" not in [line for line in lines if "camera" in line][-1]
    assert_replays(tmp_path, printed, env=screen.env)
    alone = replay(tmp_path, env=NO_DESKTOP)
    assert alone.is_exact and alone.stdout == printed, alone

    edit(tmp_path / "panda3d_input.py", "        self.seen = None\n", MORE_FRAMES)
    fed = feed(tmp_path, env=screen.env)
    assert fed.is_exact and "\nclicked\n" in fed.stdout and "\nentered aB\n" in fed.stdout, fed
    assert "'size', 300, 150" in fed.stdout


def test_time_sound_loads_gamepads_and_chance_replay(tmp_path, bare_screen):
    env = bare_screen.env | {"ALSOFT_DRIVERS": "null"}  # it plays in real time, to nobody
    printed = record(tmp_path, copy_game("panda3d_time.py", tmp_path), env=env)
    assert "hit 0.0 4.0" in printed
    assert "sounds False GUI_click.wav" in printed and "described OpenALAudioSound GUI_click" in printed
    assert "connect Joy DeviceClass.virtual_device True" in printed
    assert "NullAudioManager" in assert_replays(tmp_path, printed, env=env).stderr

    new_load = 'base.loader.loadModel("models/jack", callback=lambda model: print("new load"))\n'
    edit(tmp_path / "panda3d_time.py", "click.play()\n", new_load)
    fed = feed(tmp_path, env=env)
    assert fed.is_exact and "new load" in fed.stdout, fed
    for what in ("alarm", "lerp", "sound", "callback", "await", "pad-a", "disconnect"):
        assert f"\n{what} " in fed.stdout


def test_stops_steps_slow_motion_and_overlays_leave_a_replay_exact(start_host, tmp_path, screen):
    script = copy_game("panda3d_input.py", tmp_path)
    host = start_host("run", "--record", "run.hitstop", script, env=screen.env | {"HITSTOP_CHECKS": "all"})
    host.script = GAMES / "replay/panda3d_input.py"
    host.go("tick 3")
    window = screen.window()
    assert screen.do("search", "--name", "Panda").split() == [str(window)]
    host.do("minimap on")
    host.do("slow 2")
    host.send("continue &")
    host.value("0")  # at a tick's end, so the stop is over
    screen.point_at(120, 90)
    screen.do("keydown", "a")
    host.wait_for_output("raw-a")
    screen.do("key", "F9")
    host.landing()
    host.do(f"break panda3d_input.py:{host.line('update')}")
    host.go()
    host.do(f"delete panda3d_input.py:{host.line('update')}")
    screen.do("keyup", "a", "windowsize", window, 300, 150)
    eventually(lambda: host.value("self.win.getXSize()") == "300", "the stopped window has its new size")
    host.do("!self.box.setX(self.clock.getRealTime() % 1)")
    host.walk("next", "next")
    screen.do("key", "F10")
    host.landing()
    host.do("minimap off")
    host.go("tick 5")
    screen.ask_to_close()
    assert host.go() == "exit"
    printed = host.output()
    assert "a-up" in printed and "f9" not in printed and "hitstop:" not in host.output("stderr")
    assert_replays(tmp_path, printed, env=screen.env)

    again = start_host("replay", "run.hitstop", env=screen.env)
    again.go("tick 4")
    assert again.value("base.win.getProperties().size.x") == "240"
    assert screen.do("search", "--name", "Panda") == ""  # no window, not even a hidden one
    again.go("tick 2")
    again.send("continue &")
    again.wait_for_output("a-up")
    assert not again.all("diverged")


def test_more_windows_and_buffers_replay_in_a_game_that_an_import_starts(tmp_path, bare_screen):
    text = """
        from panda3d.core import loadPrcFileData
        loadPrcFileData("", "audio-library-name null\\nwin-size 64 48")
        import direct.directbase.DirectStart
        from direct.filter.FilterManager import FilterManager
        from direct.showbase.DirectObject import DirectObject
        from panda3d.core import Texture

        def run(frames):
            for _ in range(frames):
                box.setH(box, 500 * globalClock.dt)
                taskMgr.step()
                print([each.getProperties() for each in base.winList], box.getH())

        box = loader.loadModel("models/box")
        box.reparentTo(render)
        box.setY(4)
        DirectObject().accept("window-event", lambda window: print(window.name))
        run(4)
        second = base.openWindow(size=(40, 40))
        run(4)
        base.closeWindow(second)
        run(2)
        base.openMainWindow(size=(80, 60), gsg=base.win.getGsg(), keepCamera=True)
        run(4)
        texture = Texture()
        FilterManager(base.win, base.cam).renderSceneInto(colortex=texture).setTexture(texture)
        run(4)
        """
    printed = record(tmp_path, write_game(tmp_path, text), env=bare_screen.env)
    assert "size=(40, 40)" in printed and "size=(80, 60)" in printed
    assert assert_replays(tmp_path, printed, env=bare_screen.env).tick == 18


def record_and_replay_with(line, tmp_path, screen, checks="all", tick=10):
    """Under a window manager, a new window may draw nothing for some frames, until it has been placed."""
    text = f"""
        import ctypes
        from direct.showbase.ShowBase import ShowBase
        from panda3d.core import loadPrcFileData
        loadPrcFileData("", "audio-library-name null\\nwin-size 64 48")
        base = ShowBase()
        for number in range(20):
            if number == {tick}:
                {line}
            base.taskMgr.step()
        print("the end")
        """
    with start_recording(
        tmp_path, write_game(tmp_path, text), env=screen.env | {"RED": "1", "HITSTOP_CHECKS": checks}
    ) as game:
        stdout, stderr = game.communicate(timeout=PATIENCE)
    played = replay(tmp_path, env=screen.env)
    assert stdout == "the end\n" and played.stdout == ""
    return stderr, played


def test_what_cannot_be_recorded_ends_the_recording(tmp_path, bare_screen):
    stderr, played = record_and_replay_with(
        "base.taskMgr.setupTaskChain('work', numThreads=1)", tmp_path, bare_screen
    )
    assert "the recording ends at tick 10, and the game goes on: a task chain with threads" in stderr
    assert played.is_exact and played.tick == 10, played


def test_a_picture_that_differs_is_caught(tmp_path, bare_screen):
    line = "base.setBackgroundColor(bool(ctypes.CDLL(None).getenv(b'RED')), 0, 0)"
    _, played = record_and_replay_with(line, tmp_path, bare_screen)
    assert not played.is_exact and played.tick == 11 and played.message.startswith("the picture differs"), (
        played
    )


def test_by_default_a_node_that_is_elsewhere_is_caught(tmp_path, bare_screen):
    line = "base.render.attachNewNode('').setX(bool(ctypes.CDLL(None).getenv(b'RED')))"
    _, played = record_and_replay_with(line, tmp_path, bare_screen, checks="", tick=0)
    assert not played.is_exact and played.message.startswith("the picture differs"), played


@pytest.mark.parametrize("offer", [("\u304b\u306a", 1, 2, 1), ("", 0, 0, 0), ("a b" * 100, 3, 258, 299)])
def test_buttons_that_were_looked_at_go_back_as_they_were(offer):
    from panda3d import core

    engine, pipe = (
        core.GraphicsEngine(),
        core.GraphicsPipeSelection.getGlobalPtr().makePipe("TinyOffscreenGraphicsPipe", "p3tinydisplay"),
    )
    wanted = pipe, "", 0, core.FrameBufferProperties(), core.WindowProperties(size=(1, 1))
    buffer = engine.makeOutput(*wanted, pipe.BFRefuseWindow | pipe.BFFbPropsOptional)
    window = engine.makeOutput(*wanted, pipe.BFRequireCallbackWindow, buffer.getGsg())
    device, now = (
        window.getInputDevice(window.createInputDevice("")),
        core.ClockObject.getGlobalClock().frame_time,
    )
    names = "button_down", "button_resume_down", "button_up", "raw_button_down", "raw_button_up"
    buttons = [(name, "lshift", 1.5) for name in names]
    buttons += [("raw_button_up", "none", 2.0), ("keystroke", 0x1F600, 2.5), ("candidate", offer, now)]
    put_buttons(core, device, buttons)
    assert take_buttons(core, device) == buttons
    engine.removeAllWindows()


AWAITING = """
    import threading
    from direct.showbase.ShowBase import ShowBase
    game, frame = ShowBase(windowType="none"), 0
    chain = game.taskMgr.mgr.findTaskChain("loader")
    async def load(sort):
        chain.setNumThreads(0)
        loading = game.loader.loadModel("models/box", blocking=False, noCache=True)
        game.taskMgr.add(finish, sort=sort, extraArgs=[])
        began = frame
        await loading
        print(sort, frame - began, "drawn" if drawn == frame else "not drawn")
    def finish():
        (loader := threading.Thread(target=chain.poll)).start()
        loader.join()
    def draw(task):
        global drawn
        drawn = frame
        return task.cont
    drawn = None
    game.taskMgr.add(draw, sort=50)
    for sort in (20, 70):
        game.taskMgr.add(load(sort))
        for _ in range(3):
            frame += 1
            game.taskMgr.step()
"""


def test_a_task_goes_on_in_the_frame_in_which_its_load_ends(tmp_path):
    printed = record(tmp_path, write_game(tmp_path, AWAITING), env={"ALSOFT_DRIVERS": "null"})
    assert printed == "20 0 not drawn\n70 0 drawn\n"
    assert_replays(tmp_path, printed)
    assert feed(tmp_path).stdout.count("drawn") == 2
