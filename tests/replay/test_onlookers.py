"""In a replay the user gets the value that the live game would have had, or is told that there is none."""

from support.host import markers
from support.replay import write_game

DUMMIES = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
NOT_HELD = "the recording does not hold"
GAME = """
    import datetime, gc, os, sqlite3, time, pygame
    pygame.init()
    screen, clock, unused = pygame.display.set_mode((8, 8)), pygame.time.Clock(), pygame.time.Clock()
    db = sqlite3.connect(":memory:")
    def lenient():
        try:
            return time.monotonic()
        except Exception:
            return 0
    class Cycle:
        def __del__(self):
            freed.append(time.time() > 0)
    freed, began = [], time.time()
    print(open("read.txt").read(), os.environ["READ"], os.listdir("levels"))
    with open("save.txt", "w") as save, open("log.txt", "a") as log:
        save.write("saved"), log.write("more")
    diary = open("diary.txt", "w")
    for number in range(30):
        pygame.event.get() if number < 20 else pygame.event.pump()
        clock.tick(500)  # @tick
        pygame.display.flip()
    diary.write("over"), diary.close()
    cycle = Cycle()
    cycle.itself = cycle
    del cycle
    gc.collect()
    print(freed, clock)
"""
HELD = (
    *("clock.get_fps()", "clock.get_time()", "clock", "unused.get_fps()", "pygame.key.get_pressed()[97]"),
    *("pygame.mouse.get_pressed()", "pygame.display.get_surface() is screen", "pygame.key.name(97)"),
    *("open('read.txt').read()", "open('save.txt').read()", "os.path.getsize('save.txt')"),
    *("os.listdir('levels')", "os.environ['READ']", "len(os.urandom(3))", "__import__('uuid').__name__"),
    "db.execute('select 1').fetchone()",
)
LACKING = (
    *(
        "time.time()",
        "datetime.datetime.now()",
        "pygame.time.get_ticks()",
        "clock.get_rawtime()",
        "lenient()",
    ),
    *("pygame.mixer.get_busy()", "pygame.event.peek()", "pygame.mouse.get_rel()", "screen.get_flags()"),
    *("os.getpid()", "os.environ.get('UNREAD')", "open('unread.txt').read()", "open('log.txt').read()"),
    *("os.path.exists('unread.txt')", "os.path.getmtime('save.txt')", "os.listdir('.')"),
    *("pygame.image.load('unread.txt')", "sqlite3.connect('unread.txt')"),
    *("db.execute('select date()').fetchone()", "db.execute('select random()').fetchone()"),
)


def test_the_user_gets_the_live_value_or_an_error(start_host, tmp_path):
    files = [tmp_path / name for name in ("read.txt", "unread.txt", "log.txt", "levels/one")]
    (tmp_path / "levels").mkdir()
    for file in files:
        file.write_text("then")
    script, env = write_game(tmp_path, GAME), DUMMIES | {"READ": "then", "UNREAD": "then"}
    live = start_host("run", "--record", "run.hitstop", script, env=env)
    line = markers(script)["tick"]
    live.go("tick 2"), live.go("tick 13")  # after a stop the clock is on game time
    then = {text: live.value(text) for text in HELD}
    assert float(then["clock.get_fps()"]) > 0 and live.go() == "exit"
    for file in (*files, script, tmp_path / "save.txt", tmp_path / "levels/two"):
        file.write_text("today")

    host = start_host("replay", "run.hitstop", env=DUMMIES | {"READ": "today", "UNREAD": "today"})
    host.go("goto 14")
    for text in LACKING:
        assert NOT_HELD in host.error(f"print {text}"), text
    assert host.error("print time.time()").endswith(f"the game last got {host.value('began')}")
    assert "time.monotonic()" in host.value("__import__('inspect').getsource(lenient)")
    host.go("goto 15")
    assert {text: host.value(text) for text in HELD} == then
    fields = {each["name"]: each["value"] for each in host.result("expand screen")["children"]}
    assert fields["size"] == "(8, 8)" and NOT_HELD in fields["flags"]

    host.go("goto 25")  # the game has stopped taking its events
    assert NOT_HELD in host.error("print pygame.key.get_pressed()")
    host.value("diary.write('a remark'), print('another', file=__import__('sys').stderr)")
    told = len(host.events)
    host.do(f"break game.py:{line} if pygame.time.get_ticks() < 0")
    host.go()
    assert "pygame.time.get_ticks would give" in str(host.events[told:])
    host.go("goto end")
    assert host.stop["reason"] == "end" and not host.all("diverged")  # the last check has what it printed
    assert host.value("freed") == "[True]"
