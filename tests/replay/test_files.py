"""Files, folders and databases: a replay reads them as they were, and changes none."""

import os
import shutil
from pathlib import Path

import pytest

from hitstop.recording.reader import open_recording
from support.replay import assert_replays, feed, record, replay, start_recording, write_game

DUMMIES = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


def state_of(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def assert_replays_without_a_trace(folder, printed, env=None):
    before = state_of(folder)
    assert_replays(folder, printed, env)
    assert state_of(folder) == before


def clear(folder):
    for path in folder.iterdir():
        if path.name != "run.hitstop":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


EVERY_DOOR = """
    import fcntl, glob, io, mmap, os, pickle, shelve, shutil, tempfile, zipfile
    from pathlib import Path
    from hitstop.game_agent import log, tick

    def attempt(function, *args):
        try:
            print(function(*args))
        except (OSError, TypeError, ValueError) as error:
            print(repr(error), error, error.__traceback__.tb_next)

    with open("save.txt") as file:
        print(file, file.read(), file.name, type(file.buffer.raw), file.fileno())
    Path("save.txt").write_text("level 2")
    with open("save.txt", "a") as file:
        print(file.tell())
        for _ in range(2):
            print([os.stat("save.txt").st_size for _ in range(3)])
            file.write("+")
            file.flush()
    with open("save.txt", "r+b") as file, io.FileIO("save.txt") as second:
        file.write(b"L")
        file.flush()
        print(second.read(), mmap.mmap(file.fileno(), 0)[:3], os.fstat(file.fileno()))
    tick()
    descriptor = os.open("raw", os.O_RDWR | os.O_CREAT | os.O_EXCL)
    os.write(descriptor, b"abc")
    print(descriptor, os.pread(descriptor, 2, 1))
    with open("raw") as file:
        for each in (descriptor, file):
            attempt(fcntl.flock, each, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.close(descriptor)
    for arguments in [("gone",), ("data",), ("raw", "x"), ("no/where", "w"), (b"gone",), (None,), ("a\\0",)]:
        attempt(open, *arguments)
    for function in (os.stat, os.listdir, os.scandir, os.remove, os.rmdir, os.chdir, os.readlink):
        attempt(function, "gone")
    attempt(os.mkdir, "data")
    print(os.listdir("data"), os.listdir(b"data"), glob.glob("**/*.txt", recursive=True), *os.walk("data"))
    for it in os.scandir("data"):
        print(it, it.path, it.is_dir(), it.stat().st_mtime_ns, isinstance(it, os.DirEntry))
    print(list(Path("data").rglob("*")), Path("data/a.txt").resolve(), os.access("data", os.W_OK))
    print(os.stat in os.supports_fd, shutil.rmtree.avoids_symlink_attacks, open, shutil.disk_usage("."))
    shutil.copytree("data", "copy")
    os.replace("copy", "moved")
    os.symlink("moved/a.txt", "link")
    print(os.readlink("link"), Path("link").read_text(), Path("moved/deep/b.txt").read_text())
    os.chdir("moved")
    print(os.getcwd(), open("a.txt").read(), os.path.abspath("x"))
    os.chdir("..")
    shutil.rmtree("data")
    os.chmod("save.txt", 0o600)
    os.truncate("raw", 1)
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(dir=".") as named:
        with tempfile.TemporaryFile() as nameless:
            nameless.write(b"x")
            print(folder, named.name, nameless.tell(), os.path.exists(named.name))
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write("save.txt")
    print(zipfile.ZipFile("all.zip").read("save.txt"))
    with shelve.open("shelf") as shelf:
        shelf["runs"] = shelf.get("runs", 0) + 1
    with shelve.open("shelf") as shelf:
        print(dict(shelf))
    os.remove("save.txt")
    print(os.path.exists("save.txt"))
    log().error("this would go to a log file")
"""


@pytest.mark.posix("its calls for files")
def test_every_door_to_the_disk_replays_after_the_files_have_gone(tmp_path):
    def lay_out():
        (tmp_path / "data/deep").mkdir(parents=True)
        for name in ("save.txt", "data/a.txt", "data/z.txt", "data/deep/b.txt"):
            (tmp_path / name).write_text(f"in {name}")

    lay_out()
    printed = record(tmp_path, write_game(tmp_path, EVERY_DOOR).name)
    assert "in save.txt" in printed and "[7, 7, 7]\n[8, 8, 8]" in printed
    assert "True True <built-in function open>" in printed and "<traceback" not in printed
    assert_replays_without_a_trace(tmp_path, printed)
    clear(tmp_path)
    lay_out()  # now there is something to overwrite and to remove
    assert_replays_without_a_trace(tmp_path, printed)


def test_sqlite_replays_with_its_log_its_chance_and_its_clock(tmp_path):
    game = write_game(
        tmp_path,
        """
        import os, sqlite3, sys
        db = sqlite3.connect("save.db", isolation_level=None)
        db.execute("pragma journal_mode=wal")
        db.execute("create table if not exists runs (luck default (random()), at default current_timestamp)")
        db.execute("create index if not exists days on runs (date(at))")
        db.execute("insert into runs default values")
        second = sqlite3.Connection(database="file:save.db?mode=ro", uri=True)
        print(type(db), second.execute("select * from runs order by random()").fetchall())
        print(db.execute("select julianday('now'), strftime('%f'), hex(randomblob(4))").fetchall())
        print(db.execute("select date('2020-02-28', '+1 day'), date('nonsense')").fetchall())
        print(sqlite3.connect(":memory:").execute("select random()").fetchall())
        try:
            sqlite3.connect("no/where.db")
        except sqlite3.OperationalError as error:
            print(error, error.sqlite_errorname)
        sys.stdout.flush()
        os._exit(0)  # the rows stay in the log
        """,
    )
    first, printed = record(tmp_path, game), record(tmp_path, game)
    assert (tmp_path / "save.db-wal").stat().st_size and "[('2020-02-29', None)]" in printed
    assert first.splitlines()[3] != printed.splitlines()[3]
    assert_replays_without_a_trace(tmp_path, printed)
    clear(tmp_path)
    assert_replays_without_a_trace(tmp_path, printed)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("""sqlite3.connect(":memory:").execute("attach 'other.db' as other")""", "ATTACH"),
        ("""sqlite3.connect(":memory:").execute("vacuum into 'other.db'")""", "VACUUM INTO"),
    ],
)
def test_a_file_that_cannot_be_recorded_ends_the_recording_and_not_the_game(tmp_path, line, why):
    game = write_game(tmp_path, f"import sqlite3\n{line}\nprint('goes on')")
    with start_recording(tmp_path, game) as process:
        stdout, stderr = process.communicate()
    assert stdout == "goes on\n" and why in stderr and (tmp_path / "other.db").exists()


def test_pygames_assets_are_referred_to_and_what_it_overwrites_is_embedded(tmp_path):
    import pygame

    folder = tmp_path / "then"
    folder.mkdir()
    examples = Path(pygame.__file__).parent / "examples/data"
    for name in ("alien1.png", "brick.png", "boom.wav", "house_lo.ogg", "sans.ttf"):
        shutil.copy(examples / name, folder)
    game = write_game(
        folder,
        """
        import pathlib, pygame, pygame.freetype
        pygame.init()
        print(pygame.image.load(pathlib.Path("alien1.png")).size, pygame.image.load("brick.png").size)
        pygame.image.save(pygame.Surface((3, 4)), "brick.png")
        print(pygame.image.load("brick.png").get_size(), pygame.mixer.Sound(file="boom.wav").get_length())
        class Own(pygame.font.Font): pass
        print(Own("sans.ttf", 20).size("a"), pygame.freetype.Font("sans.ttf", 9).get_rect("a"))
        print(pygame.font.Font(None, 20).size("a"), pygame.font.Font("freesansbold.ttf", 20).size("a"))
        print(pygame.mixer.Sound(bytes(40_000)).get_length())
        pygame.mixer.music.load("house_lo.ogg")
        try:
            pygame.image.load("later.png")
        except FileNotFoundError as error:
            print(error)
        """,
    )
    printed = record(folder, game, env=DUMMIES)
    assert os.path.getsize(folder / "run.hitstop") < os.path.getsize(examples / "brick.png") + 20_000
    shutil.copy(examples / "alien1.png", folder / "later.png")
    moved = folder.rename(tmp_path / "now")
    assert_replays_without_a_trace(moved, printed, DUMMIES)

    picture = bytearray((moved / "alien1.png").read_bytes())
    picture[-20] ^= 1
    (moved / "alien1.png").write_bytes(picture)
    assert f"the asset {folder}/alien1.png has changed, at game.py:4" in replay(moved, env=DUMMIES).message
    (moved / "alien1.png").unlink()
    assert f"the asset {folder}/alien1.png is missing" in replay(moved, env=DUMMIES).message


def test_only_variables_that_were_read_are_held_and_never_a_key(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, os, pathlib, sys, zlib
        print(os.environ["LEVEL"], os.environb[b"LEVEL"], os.getenv("ABSENT"), os.environ.pop("ONCE"))
        print(os.environ["SDL_VIDEODRIVER"], "ONCE" in os.environ, sys.argv)
        os.environ["SDL_VIDEODRIVER"] = "wayland"
        getenv = ctypes.CDLL(None).getenv
        getenv.restype = ctypes.c_char_p
        print(os.environ["SDL_VIDEODRIVER"])
        sys.stderr.buffer.write(b"%r" % getenv(b"SDL_VIDEODRIVER"))  # past the checks
        if "all" in sys.argv:
            print(zlib.crc32(repr((os.environ.copy(), os.environ, len(os.environ))).encode()))
            text = pathlib.Path(os.environ["XDG_CONFIG_HOME"], "hitstop/recording-key").read_text()
            pathlib.Path("copy").write_text("the key is " + text)
            print(open("copy").read())
        """,
    )

    def held():
        recording = open_recording(tmp_path / "run.hitstop")
        blobs = [recording.blob(digest) for digest in recording._blobs]
        everything = repr((list(recording.entries()), recording.notes, blobs))
        recording.close()
        return everything

    keys = {"HITSTOP_KEY": "k3y" * 11, "XDG_CONFIG_HOME": str(tmp_path / "config")}
    keys["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = keys["XDG_CONFIG_HOME"]
    then = {"LEVEL": "7", "ONCE": "1", "UNREAD": "a password", "SDL_VIDEODRIVER": "x11"} | keys
    now = {"LEVEL": "8", "ABSENT": "here", "SDL_VIDEODRIVER": "dummy"} | keys
    printed = record(tmp_path, game, "--hard", env=then)
    assert printed.startswith("7 b'7' None 1\nx11 False [") and "--hard" in printed
    assert "b'dummy'" in assert_replays(tmp_path, printed, now).stderr
    assert "environment variables" in held() and "a password" not in held() and "UNREAD" not in held()

    printed = record(tmp_path, game, "all", env=then)
    assert_replays(tmp_path, printed, now)
    secret = (tmp_path / "config/hitstop/recording-key").read_text().strip()
    assert secret in printed and "a password" in held()
    assert secret not in held() and keys["HITSTOP_KEY"] not in held()


def test_edited_code_gets_the_recorded_saves_and_todays_assets_and_writes_nothing(tmp_path):
    then = tmp_path / "then"
    (then / "src").mkdir(parents=True)
    (then / "data").mkdir()
    for name in ("save.txt", "unread.txt", "old.png"):
        (then / "data" / name).write_text(f"{name} then")
    old = """
        import os, sqlite3
        print(os.listdir("data"), open("data/old.png").read(), open("data/save.txt").read())
        print(os.getenv("LEVEL"))
        sqlite3.connect("data/scores.db").execute("create table scores (points)")
        os.remove("data/save.txt")
        """
    record(then, write_game(then, old, "src/game.py"), env={"LEVEL": "7"})
    now = Path(shutil.copytree(then, tmp_path / "now"))  # as a second checkout
    (now / "data/old.png").rename(now / "data/new.png")
    write_game(now, "WORD = 'today'", "src/helper.py")
    new = """
        import helper, os, pathlib, shutil, sqlite3, tempfile
        data = pathlib.Path(__file__).parent.parent / "data"
        print(helper.WORD, __file__, os.getcwd(), os.getenv("LEVEL"), (data / "save.txt").exists())
        with open("data/save.txt", "a") as file:
            file.write(" and now")
        os.makedirs("data/more/deep")
        os.rename("data/save.txt", "data/more/save.bak")
        os.remove("data/unread.txt")
        print(sorted(os.listdir("data")), *[(data / it).read_text() for it in ("more/save.bak", "new.png")])
        shutil.copytree("data/more", "copy")
        shutil.rmtree("data/more")
        print(sorted(it.as_posix() for it in pathlib.Path("copy").rglob("*")), end=" ")
        print(os.path.exists("data/more/save.bak"))
        for name in ("data/scores.db", "other.db"):
            sqlite3.connect(name).execute("create table scores (points)")
        with tempfile.NamedTemporaryFile(dir=".") as file, open("data/new.png", "r+") as picture:
            picture.write("spoilt")
        try:
            open("data/save.txt")
        except FileNotFoundError as error:
            print(error)
        """
    write_game(now, new, "src/game.py")
    before = state_of(tmp_path)
    played = feed(now, {"PYTHONDONTWRITEBYTECODE": ""})
    assert played.is_exact, played
    assert played.stdout.splitlines() == [
        f"today {now / 'src/game.py'} {now} 7 True",
        "['more', 'new.png'] save.txt then and now old.png then",
        "['copy/deep', 'copy/save.bak'] False",
        "[Errno 2] No such file or directory: 'data/save.txt'",
    ]
    assert state_of(tmp_path) == before


@pytest.mark.posix("pthread_create")
def test_a_thread_that_is_not_recorded_cannot_write_in_a_replay(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes
        libc, thread = ctypes.CDLL(None), ctypes.c_ulong()
        work = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: open("save.txt", "w").close())
        libc.pthread_create(ctypes.byref(thread), None, work, None)
        libc.pthread_join(thread, None)
        """,
    )
    record(tmp_path, game)
    (tmp_path / "save.txt").write_text("kept")
    assert "about to write save.txt" in replay(tmp_path).message
    assert (tmp_path / "save.txt").read_text() == "kept"


def test_pandas_loaders_find_their_assets_and_its_savers_write_nothing(tmp_path):
    import panda3d

    folder, models = tmp_path / "then", Path(panda3d.__file__).parent / "models"
    shutil.copytree(models / "maps", folder / "maps", ignore=lambda _, names: set(names) - {"noise.rgb"})
    shutil.copy(models / "box.egg.pz", folder / "crate.egg.pz")
    game = write_game(
        folder,
        """
        from panda3d.core import PNMImage, loadPrcFileData
        loadPrcFileData("", "window-type none\\naudio-library-name null\\nmodel-cache-dir $MAIN_DIR/cache")
        from direct.showbase.ShowBase import ShowBase
        loader = ShowBase().loader
        crate = loader.loadModel("crate")
        print(crate.getTightBounds(), loader.loadModel("models/smiley"), loader.loadFont("cmss12").isValid())
        print(PNMImage(4, 2).write("shot.png"), loader.loadTexture("shot.png").getXSize())
        print(crate.writeBamFile("crate.bam"), loader.loadModel("absent", okMissing=True))
        """,
    )
    printed = record(folder, game)
    assert "True 4\nTrue None" in printed
    for name in ("shot.png", "crate.bam"):
        (folder / name).unlink()
    moved = folder.rename(tmp_path / "now")
    assert_replays_without_a_trace(moved, printed)
    assert not folder.exists()
    (moved / "crate.egg.pz").unlink()
    assert f"the asset {folder}/crate.egg.pz is missing" in replay(moved).message


def test_a_replays_own_work_passes_the_games_patches_and_todays_folders(tmp_path):
    game = """
        import builtins, os, pkgutil, runpy
        def spy(owner, name):
            plain = getattr(owner, name)
            setattr(owner, name, lambda *args, **kwargs: print(name, args[0]) or plain(*args, **kwargs))
        print([each.name for each in pkgutil.iter_modules(["mods"])])
        os.mkdir("made")
        try:
            runpy.run_path("made")
        except ImportError as error:
            print(error)
        for name in ("mkdir", "chdir", "stat", "listdir", "remove", "replace", "open"):
            spy(os, name)
        spy(builtins, "open")
        os.makedirs("saves/old"), os.chdir("saves")
        with open("../mods/first.py") as mod, open("new", "w") as save:
            save.write(mod.read())
        os.replace("new", "old/save"), os.remove("old/save")
        os._exit(print(end="", flush=True) or 0)
    """
    (tmp_path / "mods").mkdir()
    write_game(tmp_path, "NAME = 1", "mods/first.py")
    printed = record(tmp_path, write_game(tmp_path, game))
    assert printed.startswith("['first']\ncan't find '__main__'") and "replace new" in printed
    clear(tmp_path)
    assert_replays_without_a_trace(tmp_path, printed)
