"""A game that is being recorded prints what it does in a plain run, also where the recording has to end."""

import pytest

from support.replay import assert_replays, compare, record, write_game


@pytest.mark.posix("dir_fd and pthread")
def test_errors_warnings_and_finalizers_are_the_games_own(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import _thread, copy, os, pickle, queue, signal, sqlite3, sys, traceback
        class Lost:
            def __fspath__(self):
                raise LookupError("no path")
        for call in (
            lambda: signal.signal(999, print), lambda: os.close(999), lambda: open(Lost()),
            lambda: os.remove(Lost()), lambda: os.stat("x", dir_fd=1 << 70), lambda: os.write(1 << 70, b""),
        ):
            try:
                call()
            except Exception as error:
                print(repr(error), error.__context__, traceback.format_tb(error.__traceback__))

        for each in (os.close, os._exit, os.stat):
            print(pickle.loads(pickle.dumps(each)), copy.copy(each) is each)

        class Slim:
            __slots__ = ()
        class Tidy:
            __slots__ = ()
            def __del__(self):
                print("tidied")
        class Both(Slim, Tidy):
            __slots__ = ()
        class Rude:
            __slots__ = ()
            def __del__(self):
                raise KeyError
        own, slim = Tidy.__del__, Slim()
        {Slim(), slim}, id(slim), Both(), {Tidy()}, id(Tidy())
        print(list(vars(Slim)), "__del__" in dir(slim), Tidy.__del__ is own is vars(Tidy)["__del__"])
        for owner in (Slim, slim):
            try:
                owner.__del__
            except AttributeError as error:
                print(error)
        sys.unraisablehook = lambda it: print(traceback.format_tb(it.exc_traceback))
        {Rude()}

        class Saver:
            def __del__(self, db=sqlite3.connect(":memory:"), write=os.write, mkdir=os.mkdir, rmdir=os.rmdir):
                mkdir("saves"), rmdir("saves")
                write(1, b"saved %d" % db.execute("select date('now') > '2000' and random()").fetchone())
                db.close()
        os.saver = Saver()  # it goes when Python clears the last modules

        class Task:
            def __call__(self):
                raise KeyError
            def __repr__(self):
                return "<the task>"
        errors = queue.SimpleQueue()
        sys.unraisablehook = lambda it: errors.put((it.err_msg, repr(it.object)))
        _thread.start_new_thread(Task(), ())
        print(errors.get())

        signal.pthread_sigmask(signal.SIG_BLOCK, [32])  # the C library keeps this number for itself
        signal.pthread_sigmask(signal.SIG_BLOCK, [32])
        """,
    )
    assert "tidied" in printed and "<the task>" in printed and "saved 1" in printed and not ending


def test_a_warning_names_the_games_line_and_a_factory_makes_its_subclass(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import os, sqlite3, warnings
        os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
        import pygame
        warnings.showwarning = lambda text, kind, path, line, *_: print(kind.__name__, path, line)
        sqlite3.connect(":memory:", 1.0).close()
        pygame.display.init()
        screen = pygame.display.set_mode((8, 8))
        for _ in range(2):
            pygame.display.set_gamma(1.0)
        pygame.display.set_gamma(1.0)
        class Own(pygame.Window):
            pass
        print(type(Own.from_display_module()))
        warnings.filterwarnings("error", module="__main__")
        try:
            pygame.display.set_gamma(1.0)
        except DeprecationWarning:
            print("raised")
        """,
    )
    assert printed.count("DeprecationWarning") >= 2 and "raised" in printed and not ending


def test_no_stand_in_calls_what_the_game_has_put_into_builtins(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import builtins, functools, os, random, sys, threading, time
        from hitstop.game_agent import tick
        class Thing:
            pass
        callers = set()
        def spy(plain, *args, **kwargs):
            callers.add(sys._getframe(1).f_globals["__name__"].partition(".")[0])
            return plain(*args, **kwargs)
        threading.Thread(target=int).start()
        plain = {name: it for name, it in vars(builtins).items() if type(it) is type(len)}
        del plain["__import__"], plain["__build_class__"]
        vars(builtins).update({name: functools.partial(spy, it) for name, it in plain.items()})
        with threading.Lock(), open("save", "w"):
            {Thing()}, time.time(), time.sleep(0.001), random.seed(), os.stat("save"), os.environ.get("HOME")
            print(len("abc"))
            tick()
        vars(builtins).update(plain)
        print("__main__" in callers, "hitstop" in callers)
        """,
    )
    assert printed == "3\nTrue False\n" and not ending


@pytest.mark.linux("its calls")
def test_a_path_and_a_file_are_asked_once(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import fcntl, io, os, select, sqlite3, subprocess, termios
        os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
        import pygame
        class Path:
            def __init__(self, text):
                self.text = text
            def __fspath__(self):
                print("path", self.text)
                return self.text
            def __repr__(self):
                return f"<{self.text}>"
        class File:
            def __init__(self, number):
                self.number = number
            def fileno(self):
                print("number")
                return self.number
        one, two, picture = Path("one"), Path("two"), Path("picture.bmp")
        file, pipe = File(os.open("lock", os.O_CREAT | os.O_WRONLY)), File(os.pipe()[1])
        for call in (
            lambda: open(one, "w").close(), lambda: io.FileIO(one).name, lambda: io.FileIO(file=two),
            lambda: os.close(os.open(one, 0)), lambda: os.stat(path=one).st_size, lambda: os.stat(two),
            lambda: os.chmod(one, 0o600), lambda: os.rename(one, dst=two), lambda: os.symlink(two, one),
            lambda: os.readlink(one), lambda: os.remove(one), lambda: os.remove(two), lambda: os.mkdir(one),
            lambda: os.listdir(one), lambda: list(os.scandir(one)), lambda: os.rmdir(one),
            lambda: os.stat(Path(1)), lambda: sqlite3.connect(Path("base")).close(),
            lambda: subprocess.call([Path("true"), one]),
            lambda: pygame.image.save(pygame.Surface((1, 1)), "picture.bmp"),
            lambda: pygame.image.load(picture).get_size(),
            lambda: fcntl.flock(file, fcntl.LOCK_EX), lambda: fcntl.fcntl(pipe, fcntl.F_GETFL),
            lambda: fcntl.ioctl(pipe, termios.FIONREAD, b"1234"), lambda: select.poll().register(pipe),
            lambda: select.epoll().register(fd=pipe), lambda: select.poll().register(File("no number")),
            lambda: len(select.select([], [pipe], [])[1]),
        ):
            try:
                print(repr(call()))
            except Exception as error:
                print(repr(error), getattr(error, "filename", ""))
        """,
    )
    assert "<one>" in printed and "<two>" in printed and not ending


def test_stand_ins_and_the_collectors_callbacks_look_plain(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import _thread, ctypes, datetime, gc, getpass, inspect, io, os, pickle, queue, socket, sys, time
        for each in (getpass.getpass, time.time, io.FileIO.read, socket.socket.recv, datetime.date.today):
            print(pickle.loads(pickle.dumps(each)) == each, each.__qualname__, inspect.isroutine(each))
        print(time.time.__self__, inspect.signature(getpass.getpass), inspect.getfullargspec(os.stat))

        def task():
            raise KeyError
        errors = queue.SimpleQueue()
        sys.unraisablehook = lambda it: errors.put((it.object in (task, None), it.exc_type, it.exc_traceback))
        _thread.start_new_thread(task, ())
        *told, trace = errors.get()
        print(told, trace.tb_frame.f_code.co_name)

        class Litter:
            def __del__(self):
                time.time()
        def timed(phase, details):
            time.time()
            if details["generation"] == 2:
                print(phase)
        gc.disable()
        print(gc.callbacks)
        gc.callbacks.clear()
        gc.callbacks.append(timed)
        gc.collect()
        if ctypes.CDLL(None).getenv(b"MORE_LITTER"):  # as if the replay collected at other times
            litter = Litter()
            litter.itself = litter
            del litter
            gc.collect(0)
        print(gc.callbacks == [timed])
        gc.callbacks.clear()
        """,
    )
    assert "False" not in printed and "[]\nstart\nstop\n" in printed and not ending
    assert_replays(tmp_path, printed, env={"MORE_LITTER": "1"})


@pytest.mark.posix("signals")
def test_no_signal_is_lost_and_none_leaves_a_lock_taken(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, signal, threading, time
        send, heard = getattr(ctypes.CDLL(None), "raise"), []
        signal.signal(signal.SIGURG, lambda *_: heard.append(1))
        for _ in range(3):
            send(signal.SIGURG)
        time.time()
        print(heard)

        def interrupt(*_):
            global is_armed
            if is_armed:
                is_armed = False
                raise TimeoutError
        threading.Thread(target=int).start()
        is_armed, lock = False, threading.RLock()
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
        for _ in range(500):
            try:
                is_armed = True
                while True:
                    with lock:
                        pass
            except TimeoutError:
                pass
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(lock._is_owned())
        """,
    )
    printed = record(tmp_path, game)
    assert printed == "[1, 1, 1]\nFalse\n"
    assert_replays(tmp_path, printed)


ENDINGS = {
    "a signal came during the import of slow": """
        import os, signal, sys
        def too_slow(*_):
            raise TimeoutError
        signal.signal(signal.SIGALRM, too_slow)
        os.makedirs("site-packages", exist_ok=True)
        with open("site-packages/slow.py", "w") as file:
            file.write(f"import ctypes; getattr(ctypes.CDLL(None), 'raise')({signal.SIGALRM}); print('late')")
        sys.path.append(os.path.abspath("site-packages"))
        try:
            import slow
        except TimeoutError:
            print("cut short")
        """,
    "a signal came in a stop, a finalizer": """
        import ctypes, gc, signal
        heard = []
        signal.signal(signal.SIGURG, lambda *_: heard.append(1))
        class Litter:
            def __del__(self):
                getattr(ctypes.CDLL(None), "raise")(signal.SIGURG)
                while not heard:
                    pass
        litter = Litter()
        litter.itself = litter
        del litter
        gc.collect()
        print(heard)
        """,
    "a subinterpreter": """
        import sys
        interpreters = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
        def listener():
            pass
        listeners, other = {listener}, interpreters.create()
        interpreters.run_string(other, "print(len({lambda: 0, len}), flush=True)")
        interpreters.destroy(other)
        print(listener in listeners)
        """,
    "RecursionError": """
        import gc, os
        gc.disable()  # no callback of the collector's can run in the last frame
        def climb():
            try:
                climb()
            except RecursionError:
                os.times()
        climb()
        print("goes on")
        """,
    "a finalizer": """
        import gc, queue, threading
        lock, is_held, is_tidying = threading.Lock(), [], []
        class Litter:
            def __del__(self):
                is_tidying.append(True)
                with lock:
                    print("tidied")
        class Inbox(queue.SimpleQueue):
            def __hash__(self):  # the collector may run at any place, and this is one inside `put`
                gc.collect()
                return 0
        def hold():
            with lock:
                is_held.append(True)
                while not is_tidying:
                    pass
        threading.Thread(target=hold).start()
        while not is_held:
            pass
        gc.disable()
        litter = Litter()
        litter.itself = litter
        del litter
        Inbox().put(1)
        gc.collect()
        """,
    "File too large": """
        import os, resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))
        remove = os.remove
        print(sum(len(os.urandom(1 << 20)) for _ in range(20)))
        open("save", "w").close()
        remove("save")
        """,
}


@pytest.mark.parametrize(
    "why",
    [
        pytest.param(
            why, marks=[pytest.mark.posix("signals and limits")] * ("SIG" in text or "RLIMIT" in text)
        )
        for why, text in ENDINGS.items()
    ],
)
def test_the_game_goes_on_unchanged_where_its_recording_ends(tmp_path, why):
    printed, ending = compare(tmp_path, ENDINGS[why])
    assert printed and why in ending
    assert ("a signal has waited for a finalizer" in ending) == ("in a stop" in why)
