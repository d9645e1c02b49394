"""A game that is being recorded prints what it does in a plain run, also where the recording has to end."""

import pytest

from support.replay import assert_replays, compare, record, write_game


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
        {Slim()}, Both()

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


@pytest.mark.parametrize("why", ENDINGS)
def test_the_game_goes_on_unchanged_where_its_recording_ends(tmp_path, why):
    printed, ending = compare(tmp_path, ENDINGS[why])
    assert printed and why in ending
