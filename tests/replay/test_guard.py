"""An effect that gets past the sources does not happen in a replay."""

import ctypes
import socket
import sys

import pytest

from support.replay import assert_replays, record, replay, write_game

# A thread that native code starts is not recorded, so no source stands in for what it does.
UNSEEN = """
import ctypes, os, socket, subprocess, sys
libc, address = ctypes.CDLL(None), ("127.0.0.1", int(sys.argv[1]))
@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def work(_):
    {effect}
def main():
    if libc.getenv(b"OTHER_WAY"):
        thread = ctypes.c_void_p()
        libc.pthread_create(ctypes.byref(thread), None, work, None)
        libc.pthread_join(thread, None)
main()
"""
EFFECTS = {
    "socket.sendto": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', address)",
    "subprocess.Popen": "subprocess.run(['touch', 'made'])",
    "made": "open('made', 'w')",
    "kept": "os.remove('kept')",
}


@pytest.fixture
def port(tmp_path):
    """Afterwards nothing has come to it, and the folder is as it was."""
    (tmp_path / "kept").write_text("kept")
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        yield listener.getsockname()[1]
        listener.sendto(b"last", listener.getsockname())
        assert b"x" not in iter(lambda: listener.recv(9), b"last")  # another test's game may dial the port
    assert (tmp_path / "kept").read_text() == "kept" and not (tmp_path / "made").exists()


@pytest.mark.posix("its C library")
@pytest.mark.parametrize("named", EFFECTS)
def test_an_effect_that_no_source_sees_is_a_departure(tmp_path, port, named):
    record(tmp_path, write_game(tmp_path, UNSEEN.format(effect=EFFECTS[named])), port)
    played = replay(tmp_path, env={"OTHER_WAY": "1"})
    assert (
        not played.is_exact and named in played.message and "not recorded, at game.py:6" in played.message
    ), played


@pytest.mark.posix("its C library")
def test_a_finalizer_gets_an_error_in_place_of_an_effect(tmp_path, port):
    game = write_game(
        tmp_path,
        """
        import _socket, ctypes, gc, inspect, os, socket, subprocess, sys
        address = "127.0.0.1", int(sys.argv[1])
        def bare():
            return _socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        def past_sources(function, *args):
            return inspect.unwrap(function)(*args)
        class Doomed:
            def __del__(self):
                for effect in (
                    lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", address),
                    lambda: subprocess.run(["touch", "made"]),
                    lambda: bare().sendto(b"x", address),
                    lambda: bare().connect(address),
                    lambda: bare().bind(("127.0.0.1", 0)),
                    lambda: past_sources(os.system, "touch made"),
                    lambda: past_sources(os.kill, os.getpid(), 0),
                    lambda: past_sources(os.open, "kept", os.O_WRONLY | os.O_TRUNC),
                    lambda: past_sources(os.rename, "kept", "made"),
                    lambda: past_sources(os.mkdir, "made"),
                    lambda: past_sources(os.symlink, "kept", "made"),
                    lambda: past_sources(os.truncate, "kept", 0),
                ) if ctypes.CDLL(None).getenv(b"OTHER_WAY") else ():
                    try:
                        effect()
                    except PermissionError as error:
                        print(error, file=sys.stderr)
        def main():
            doomed = Doomed()
            doomed.itself = doomed
        main()
        gc.collect()
        """,
    )
    played = assert_replays(tmp_path, record(tmp_path, game, port), env={"OTHER_WAY": "1"})
    assert played.stderr.count("a replay has no effect") == 12, played.stderr


@pytest.mark.posix("its C library")
def test_native_code_cannot_overwrite_a_save_in_a_replay(tmp_path):
    text = """
    import ctypes
    libc = ctypes.CDLL(None)
    libc.write(libc.creat(b"save", 0o600), b"then", 4), libc.unlink(b"later")
    """
    record(tmp_path, write_game(tmp_path, text))
    for name in ("save", "later"):
        (tmp_path / name).write_text("now")
    played = replay(tmp_path)
    assert [(tmp_path / name).read_text() for name in ("save", "later")] == ["now", "now"]
    if sys.platform == "linux" and ctypes.CDLL(None).syscall(444, None, 0, 1) >= 2:  # Landlock's version
        assert played.is_exact and "change files" in played.stderr, played
    else:
        assert "native code that can change files (creat)" in played.message
