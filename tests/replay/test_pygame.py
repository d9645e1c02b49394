"""What a game reads from pygame comes back in a replay, which has no window, no sound and no waits."""

import os
import subprocess
from contextlib import closing

import pytest

from hitstop.recording.reader import open_recording
from support.needs import need_program
from support.random_play import play_and_verify
from support.replay import assert_replays, feed, read_until, record, replay, start_recording, write_game
from support.screen import BareScreen

# What the replay's process really does, told past the gate.
TRUTH = """
import ctypes, sys, pygame
sdl = ctypes.CDLL(pygame.mixer.__file__)
def say(*values):
    print(*values, file=open(2, "w", closefd=False), flush=True)
def tell(name):
    say(ctypes.CFUNCTYPE(ctypes.c_char_p)((name, sdl))())
"""


def finish(game):
    game.stdin.close()
    printed, errors = game.stdout.read(), game.stderr.read()
    assert game.wait() == 0 and "hitstop:" not in errors, errors
    return printed


def test_posted_events_timers_and_clocks(tmp_path):
    game = write_game(
        tmp_path,
        """
        import threading, weakref, pygame
        from pygame.event import Event
        class Thing: pass
        try:
            pygame.event.get()
        except pygame.error as error:
            print(error)
        print(pygame.init())
        screen, clock, thing = pygame.display.set_mode((40, 30)), pygame.time.Clock(), Thing()
        MINE, ALARM, BELL, BANNED = (pygame.event.custom_type() for _ in range(4))
        pygame.event.set_blocked(BANNED)
        print(pygame.event.post(Event(BANNED, thing=thing)), pygame.event.get())
        again = Event(MINE, thing=thing)
        queue = pygame.event
        print(queue.post(again), queue.post(again), queue.peek(MINE), queue.peek([BELL]))
        print(queue.get(exclude=MINE), queue.poll().dict is again.dict, queue.wait().thing is thing)
        print(pygame.event.poll(), pygame.event.wait(2))
        brief = Thing()
        alive = weakref.ref(brief)
        pygame.event.post(Event(MINE, thing=brief))
        del brief
        print(alive() is pygame.event.get(MINE)[0].thing, alive())

        pygame.time.set_timer(Event(ALARM, thing=thing), 3)
        pygame.time.set_timer(BELL, 5, loops=2)
        for _ in range(8):
            print([(each.type, getattr(each, "thing", 0) is thing) for each in pygame.event.get()])
            print(clock.tick(100), clock.get_time(), clock.get_rawtime(), pygame.time.get_ticks())
            for corner in (0, 20):  # a frame in pieces is one tick
                pygame.display.update(screen.fill(pygame.time.get_ticks(), (corner, 0, 9, 9)))
        print(pygame.time.wait(10), pygame.time.delay(1))
        while not pygame.event.peek(ALARM):  # SDL's thread may be late
            pygame.time.wait(1)
        pygame.time.set_timer(ALARM, 0)
        print({each.thing is thing for each in pygame.event.get(ALARM)})

        pygame.event.clear()
        def send():
            for n in range(30):
                queue.post(Event(MINE, n=n, thing=thing))
        threading.Thread(target=send).start()
        got = 0
        while got < 30:
            events = [each for each in pygame.event.get(MINE) if each.thing is thing]
            got += len(events)
            print([each.n for each in events], pygame.time.wait(0))
        """,
    )
    printed = record(tmp_path, game)
    assert "video system not initialized\n" in printed and "\nFalse [" in printed
    assert "\nTrue True True False\n[] True True\n" in printed
    assert "\nTrue None\n" in printed and "\n{True}\n" in printed
    assert assert_replays(tmp_path, printed).tick == 8


def test_a_thread_has_its_turn_before_pygame_quits(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, threading, pygame
        screen, widths = pygame.display.set_mode((40, 30)), []
        def load():
            pygame.time.wait(20)
            widths.append(screen.get_width())
            pygame.time.wait(0)
            reads.append(True)
        reads = []
        loader = threading.Thread(target=load)
        loader.start()
        while not reads and not ctypes.CDLL(None).getenv(b"REPLAYED"):  # a wait that the gate does not see
            pass
        pygame.quit()
        loader.join()
        print(widths)
        """,
    )
    assert_replays(tmp_path, record(tmp_path, game), env={"REPLAYED": "1"})


def test_a_replay_neither_waits_nor_plays(tmp_path):
    write_game(tmp_path, TRUTH, "truth.py")
    game = write_game(
        tmp_path,
        """
        import os, sys, pygame, truth
        from pygame import mixer
        os.environ["SDL_AUDIODRIVER"] = "none-such"
        print(pygame.init()[1], mixer.get_init())
        os.environ.update(SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE="heard.raw")
        mixer.init(22050, 32, 1)
        pygame.display.set_mode((9, 9))
        truth.tell("SDL_GetCurrentAudioDriver")
        short, long = (mixer.Sound(buffer=bytes(size)) for size in (4000, 8_000_000))
        print(mixer.get_init(), short.get_length())
        mixer.set_num_channels(2)
        first, second = long.play(), short.play()
        second.set_endevent(pygame.USEREVENT)
        second.queue(short)
        print(first.get_sound() is long, first.get_queue(), long.get_num_channels())
        while second.get_busy() or second.get_sound():  # it is idle between the two
            print(second.get_sound() is short, second.get_queue() is short, not mixer.find_channel())
            pygame.time.wait(5)
        mixer.find_channel().play(long)
        print(first.get_busy(), second.get_sound() is long, short.play(), mixer.get_busy())
        print(len(pygame.event.get(pygame.USEREVENT)) > 0)
        mixer.music.load(os.path.join(os.path.dirname(pygame.__file__), "examples/data/house_lo.wav"))
        mixer.music.play(-1)
        print(pygame.time.wait(40), mixer.music.get_busy(), mixer.music.get_pos())
        truth.say(truth.sdl.Mix_Playing(-1), truth.sdl.Mix_PlayingMusic())
        clock = pygame.time.Clock()
        clock.tick(1000 if truth.sdl.Mix_PlayingMusic() else 0.001)  # in the replay, a quarter of an hour
        pygame.time.wait(1 if truth.sdl.Mix_PlayingMusic() else 1_000_000)
        """,
    )
    printed = record(tmp_path, game)
    assert printed.startswith("1 None\n(22050, -32, 1)") and "\nTrue None 1\n" in printed
    assert "\nTrue True None True\nTrue\n" in printed
    (tmp_path / "heard.raw").unlink()
    assert assert_replays(tmp_path, printed).stderr.endswith("b'dummy'\n0 0\n")
    assert not (tmp_path / "heard.raw").exists()


def test_pads_that_the_replay_does_not_have(tmp_path):
    write_game(tmp_path, TRUTH, "truth.py")
    game = write_game(
        tmp_path,
        """
        import ctypes, pygame
        from pygame._sdl2 import controller
        from truth import sdl
        pygame.init()
        controller.init()
        for kind in (pygame.joystick.Joystick, controller.Controller):
            try:
                kind(0)
            except RuntimeError as error:
                print(error)
        sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
        def hand(*calls):
            if sdl.SDL_getenv(b"HAS_PAD"):
                sdl.SDL_NumJoysticks() or sdl.SDL_JoystickAttachVirtual(1, 6, 15, 1)
                for name, *values in calls:
                    sdl["SDL_JoystickSetVirtual" + name](ctypes.c_void_p(sdl.SDL_JoystickOpen(0)), *values)
        hand()
        stick, pad = pygame.joystick.Joystick(0), controller.Controller(0)
        print(pygame.joystick.get_count(), controller.get_count(), controller.is_controller(0), pad.name)
        print(type(stick), type(pad), stick is pygame.joystick.Joystick(0), stick is pad.as_joystick())
        print(stick.get_name(), stick.get_guid(), stick.get_numbuttons(), stick.rumble(1, 1, 5), pad.id)
        for step in range(1, 4):
            hand(("Axis", 1, step * 8192), ("Button", 0, step % 2), ("Hat", 0, step))
            print(pygame.event.get())
            axes = stick.get_axis(0), stick.get_axis(1)
            print("read", *axes, stick.get_button(0), stick.get_hat(0), pad.get_axis(1))
        """,
    )
    printed = record(tmp_path, game, env={"HAS_PAD": "1", "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1"})
    assert "read 0.0 0.75 1 (1, 1) 24576" in printed.replace("True", "1") and "JoyAxisMotion" in printed
    assert_replays(tmp_path, printed)


WINDOWED = """
import pygame, truth
pygame.init()
print(pygame.display.Info(), pygame.display.get_driver(), pygame.display.list_modes())
print(pygame.display.set_mode().get_size(), pygame.display.get_desktop_sizes())
screen = pygame.display.set_mode((200, 150), pygame.RESIZABLE)
truth.tell("SDL_GetCurrentVideoDriver")
pygame.mouse.set_cursor(pygame.SYSTEM_CURSOR_HAND)
pygame.scrap.init()
pygame.scrap.put(text := "text/plain;charset=utf-8", b"copied")
print(pygame.mouse.get_cursor(), pygame.scrap.get(text), pygame.font.get_fonts()[:3])
print(screen.get_flags(), pygame.display.Info().current_w, pygame.display.get_wm_info()["window"], flush=True)
font, clock, keys = pygame.font.SysFont("dejavusans", 20), pygame.time.Clock(), None
while not (keys and keys[pygame.K_RETURN]):
    for event in pygame.event.get():
        print(event, pygame.key.name(getattr(event, "key", 0)))
    keys = pygame.key.get_pressed()
    print("a" * keys[pygame.K_a], "q" * keys[pygame.K_q], end=" ")
    print(pygame.key.get_mods(), pygame.key.get_focused(), end=" ")
    print(pygame.mouse.get_pos(), pygame.mouse.get_rel(), pygame.mouse.get_pressed(5), end=" ")
    if hasattr(pygame.key, "get_just_pressed"):
        print("just" * pygame.key.get_just_pressed()[pygame.K_a], end=" ")
    print("size", screen.get_size(), flush=True)
    screen.fill("navy")
    screen.blit(font.render(str(clock.tick(60)), True, "white"), pygame.mouse.get_pos())
    pygame.display.flip()
print(pygame.display.toggle_fullscreen(), screen.get_size(), screen.get_flags())
screen.fill("navy")
pygame.display.flip()
"""


def test_a_real_window_on_a_french_keyboard(tmp_path, screen):
    write_game(tmp_path, TRUTH, "truth.py")
    set_layout = need_program("setxkbmap")
    screen.do("key", "shift")  # the server forgets a layout that is set before its first key
    subprocess.run([set_layout, "fr"], env=os.environ | screen.env, check=True)
    with start_recording(tmp_path, write_game(tmp_path, WINDOWED), env=screen.env) as game:
        try:
            printed = read_until(game, "  0 True")
            screen.do("keydown", "a")
            printed += read_until(game, "a  0 True")
            screen.do("keyup", "a")
            screen.point_at(30, 40)
            screen.do("mousedown", 3)
            printed += read_until(game, "(False, False, True, False, False)")
            screen.do("mouseup", 3, "windowsize", screen.window(), 320, 240)
            printed += read_until(game, "size (320, 240)")
            screen.do("keydown", "Return")
            printed += finish(game)
        finally:
            game.kill()
    assert "'key': 97, 'mod': 0, 'scancode': 20" in printed  # where the replay's keyboard has a Q
    assert "(1400, 900) [(1400, 900)]" in printed and "b'copied'" in printed
    assert "b'dummy'" in assert_replays(tmp_path, printed, env=screen.env).stderr
    recording = open_recording(tmp_path / "run.hitstop")
    recording.close()
    assert {"typed text", "the clipboard"} <= set(recording.notes["holds"])


def test_window_objects_and_opengl(tmp_path, bare_screen):
    game = write_game(
        tmp_path,
        """
        import ctypes, sys, pygame
        from pygame._sdl2.video import Window
        pygame.init()
        class Own(Window): pass
        windows = [Own("one", (90, 60), resizable=True), Window("two", size=(70, 50))]
        windows[0].size = 120, 80
        while (event := pygame.event.wait()).type != pygame.WINDOWSIZECHANGED:
            print(event.type, [getattr(event, "window", 0) is each for each in windows])
        print("resized", event.window is windows[0], [(it.id, it.size, it.position) for it in windows])
        if hasattr(Window, "get_surface"):
            windows[0].get_surface().fill("navy")
            windows[0].get_surface().fill("red", (0, 0, 100, 10))
            windows[0].flip()
        pygame.display.set_mode((64, 64), pygame.OPENGL | pygame.DOUBLEBUF)
        sdl, gl = ctypes.CDLL(pygame.display.__file__), ctypes.CDLL("libGL.so.1")
        print("OpenGL", bool(gl.glGetString(0x1F02)))
        sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
        window = ctypes.c_void_p(sdl.SDL_GL_GetCurrentWindow())
        sys.stderr.buffer.write(b"shown %d\\n" % (sdl.SDL_GetWindowFlags(window) & 4))  # past the checks
        pygame.display.flip()
        """,
    )
    printed = record(tmp_path, game, env=bare_screen.env)
    assert "resized True" in printed and "OpenGL True" in printed
    played = replay(tmp_path, env=bare_screen.env)
    assert played.is_exact and played.stdout == printed and "shown 0" in played.stderr, played
    assert played.stderr.count("hitstop:") == played.stderr.count("hitstop: pictures are not compared") == 1


def test_a_full_screen_that_sdl_replaces_at_the_first_flip(tmp_path, screen):
    game = write_game(
        tmp_path,
        """
        import pygame
        screen = pygame.display.set_mode((800, 600), pygame.FULLSCREEN)
        for number in range(8):
            pygame.event.get()
            pygame.display.update(screen.fill("red", (number, 0, 1, 9)))
            pygame.time.wait(30)
        for _ in range(2):
            pygame.event.get()
            pygame.display.flip()
        """,
    )
    printed, played = record(tmp_path, game, env=screen.env), replay(tmp_path)
    assert (played.is_exact, played.tick, played.stdout) == (True, 10, printed)


@pytest.mark.linux("X11")
def test_a_screen_of_another_format(tmp_path):
    game = write_game(
        tmp_path,
        """
        import pygame
        screen = pygame.display.set_mode((30, 20))
        picture = pygame.Surface((9, 9))
        picture.fill((201, 99, 13))
        screen.blit(picture.convert(), (1, 1))
        print(screen.get_bitsize(), picture.get_masks(), screen.get_at((2, 2)))
        print(pygame.display.get_surface() is screen, picture.convert().get_bitsize())
        pygame.display.flip()
        """,
    )
    with closing(BareScreen(depth=16)) as screen:
        printed = record(tmp_path, game, env=screen.env | {"SDL_FRAMEBUFFER_ACCELERATION": "0"})
    assert printed.startswith("16 ")
    assert assert_replays(tmp_path, printed).tick == 1


def test_a_picture_that_differs_is_noticed(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, pygame
        screen = pygame.display.set_mode((30, 20))
        for number in range(4):
            screen.set_at((29, 19), "red" if number == 2 and ctypes.CDLL(None).getenv(b"OTHER") else "blue")
            pygame.display.flip()
        """,
    )
    record(tmp_path, game)
    played = replay(tmp_path, env={"OTHER": "1"})
    assert (played.is_exact, played.tick) == (False, 3) and "picture" in played.message


def test_pictures_are_compared_again_once_a_resized_window_is_drawn_over(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, pygame
        screen = pygame.display.set_mode((30, 20), pygame.RESIZABLE)
        pygame.Window.from_display_module().size = 40, 30
        for number in range(6):
            pygame.event.get()
            screen.fill("red" if number == 4 and ctypes.CDLL(None).getenv(b"OTHER") else "blue")
            pygame.display.flip()
        print(screen.get_size())
        """,
    )
    assert record(tmp_path, game).endswith("(40, 30)\n")
    played = replay(tmp_path, env={"OTHER": "1"})
    assert (played.is_exact, played.tick) == (False, 5) and "picture" in played.message


def test_a_device_that_is_not_recorded_ends_the_recording(tmp_path):
    game = write_game(
        tmp_path,
        """
        import pygame
        from pygame._sdl2 import audio
        pygame.init()
        pygame.mixer.quit()
        pygame._sdl2.init_subsystem(pygame._sdl2.INIT_AUDIO)
        name = audio.get_audio_device_names(False)[0]
        device = audio.AudioDevice(name, False, 8000, audio.AUDIO_S16, 1, 512, 0, lambda *_: None)
        device.pause(1)
        print(device.frequency)
        """,
    )
    with start_recording(tmp_path, game) as process:
        printed, errors = process.communicate()
    assert printed == "8000\n" and "an audio device of its own, which is not recorded" in errors


DEBUGGED = """
import pygame
pygame.init()
screen, clock, thing = pygame.display.set_mode((200, 150), pygame.RESIZABLE), pygame.time.Clock(), object()
pygame.time.set_timer(pygame.event.Event(pygame.USEREVENT, thing=thing), 20)
while True:
    for event in pygame.event.get():
        print(event.type, getattr(event, "key", ""), getattr(event, "thing", None) is thing)
        if event.type == pygame.KEYDOWN and event.key == pygame.K_q:
            raise SystemExit
    pygame.event.post(pygame.event.Event(pygame.USEREVENT + 1, thing=thing))
    before = pygame.key.get_pressed()[pygame.K_a], pygame.time.get_ticks()
    screen.fill(before[1], (0, 0, 50, 50))  # @middle
    print(before, pygame.key.get_pressed()[pygame.K_a], pygame.mouse.get_pos())
    print(clock.tick(60), clock.get_fps())
    pygame.display.flip()
"""


def test_a_run_with_stops_steps_and_slow_motion(tmp_path, screen, start_host):
    script = write_game(tmp_path, DEBUGGED)
    host = start_host("run", "--record", "run.hitstop", script, env=screen.env | {"HITSTOP_CHECKS": "all"})
    host.script = script
    host.go("tick 5")
    screen.window()
    host.go("tick 2")
    host.set("middle")
    assert host.go() == "middle"
    host.do("delete all")
    screen.do("keydown", "a")
    screen.point_at(60, 70)
    screen.ping()
    host.value("pygame.time.get_ticks(), pygame.key.get_mods()")
    host.walk("next", "next", "tick 2")
    screen.do("keyup", "a")
    host.do("slow 3")
    host.go("tick 4")
    host.send("continue &")
    host.value("0")  # at a tick's end, so the stop is over, which would drop the key
    host.wait_for_output("32866  True")  # SDL's thread may be late
    screen.do("key", "q")
    assert host.landing() == "exit"
    assert "768 97 False" in host.output()
    assert_replays(tmp_path, host.output())


def test_a_resize_in_a_stop_replays_at_its_place(tmp_path, screen, start_host):
    text = DEBUGGED.replace("# @middle", "# @middle\n    print(screen.get_size())")
    script = write_game(tmp_path, text)
    spoiling = {"HITSTOP_CHECKS": "all", "MALLOC_PERTURB_": "165"}  # so that new memory is not black
    host = start_host("run", "--record", "run.hitstop", script, env=screen.env | spoiling)
    host.script = script
    host.go("tick 5")
    host.set("middle")
    assert host.go() == "middle"
    host.do("delete all")
    for size, command in (((320, 240), "next"), ((260, 200), "tick 2"), ((280, 210), "tick 2")):
        screen.do("windowsize", "--sync", screen.window(), *size)
        screen.ping()
        host.go(command)
        assert host.value("screen.get_size()") == str(size)
    assert host.value("screen.get_at((99, 99))[:3]") == "(90, 90, 90)"  # as the allocator has left it
    host.send("continue &")
    host.value("0")  # at a tick's end, so the stop is over, which would drop the key
    screen.do("key", "q")
    assert host.landing() == "exit"
    assert "(260, 200)" in host.output() and not host.all("notice")
    played = replay(tmp_path)
    assert played.is_exact and played.stdout == host.output(), played
    assert "showed leftover memory" in played.stderr
    assert "(280, 210)" in feed(tmp_path).stdout


@pytest.mark.parametrize("example", ["aliens", "chimp"])
def test_random_play_is_exact(tmp_path, screen, example):
    result = play_and_verify(screen, ["-m", f"pygame.examples.{example}"], tmp_path, seconds=2, seed=3)
    assert result.is_exact, result
