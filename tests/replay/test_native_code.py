"""Native code that might have an effect does not run in a replay, or while a retry catches up."""

import os
import shutil
import struct
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from hitstop.game_agent.features.replay.native.effects import effect_of_functions, effect_of_library
from hitstop.game_agent.runtime.binaries import imports_of
from support.native import has_supervisor, listening, need_supervisor, without_supervisor
from support.needs import need_module
from support.replay import assert_replays, record, replay, write_game

ENET, MSGPACK = Path(find_spec("enet").origin), Path(find_spec("msgpack._cmsgpack").origin)
SETUPTOOLS = Path(find_spec("setuptools").origin).parent


def mach_o(library, function):
    """With one more function, which it has itself."""
    names = b"\0_%s\0_connect\0" % function
    needs = struct.pack("<3I12x40s", 0xC, 64, 24, library)
    table = struct.pack("<6I", 2, 24, 120, 2, 152, len(names))
    symbols = struct.pack("<IB11x", 1, 1) + struct.pack("<IB11x", names.index(b"_connect"), 0xF)
    return b"\xcf\xfa\xed\xfe" + struct.pack("<I8xI12x", 0x0100000C, 2) + needs + table + symbols + names


def test_a_library_is_judged_by_what_it_takes_from_others(tmp_path):
    def effect(data):
        (tmp_path / "library").write_bytes(data)
        return effect_of_library(tmp_path / "library")

    assert effect(ENET.read_bytes()).startswith("use the network") and not effect(MSGPACK.read_bytes())
    for name in ("cli-32.exe", "cli-64.exe"):
        assert effect((SETUPTOOLS / name).read_bytes()).startswith("start a program (CreateProcess")
    system = b"/usr/lib/libSystem.B.dylib"
    saver = mach_o(system, b"fopen$DARWIN_EXTSN")
    assert effect(saver) == effect(struct.pack(">I12xI", 0xCAFEBABE, 20) + saver) == "change files (fopen)"
    assert not effect(mach_o(system, b"cos"))
    assert effect(mach_o(system, b"sendfile")) == "do what is not known to be harmless (sendfile)"
    assert effect(mach_o(b"@rpath/libzmq.5.dylib", b"fopen")) == "do whatever libzmq does"
    assert effect(b"text").startswith("do anything")
    for whole in (saver, MSGPACK.read_bytes(), (SETUPTOOLS / "cli-64.exe").read_bytes()):
        assert not any(imports_of(whole[:size]) for size in range(0, 160, 4))


def test_the_systems_functions_are_judged_by_name():
    harmless = "SetProcessDPIAware timeBeginPeriod getenv opendir glClear SDL_SetHint PyOS_AfterFork_Child"
    assert not effect_of_functions(harmless.split())
    effects = "execvp ShellExecuteExW CreateFileW __open64_2 _wfopen_s PlaySoundW fchmodat sendmmsg"
    for name in (*effects.split(), "_ZNSt13basic_filebufIcSt11char_traitsIcEE4openEPKcSt13_Ios_Openmode"):
        assert name in effect_of_functions([name])
    for name in ("ioctl", "mq_send", "GetProcAddress", "DeviceIoControl", "pthread_kill", "#115"):
        assert effect_of_functions(["fopen", name]) == f"do what is not known to be harmless ({name})"


@pytest.fixture
def heard():
    with listening() as heard:
        yield heard


@pytest.mark.posix("its C library")
def test_a_replay_departs_before_an_extension_that_can_send(tmp_path, heard):
    for package, file in (("net", ENET), ("packer", MSGPACK)):
        (tmp_path / package).mkdir()
        shutil.copy(file, tmp_path / package)
    text = f"""
        import ctypes, psutil, readline
        ctypes.CDLL("packer/{MSGPACK.name}").PyInit__cmsgpack
        readline.write_history_file("history")
        from net import enet
        host = enet.Host(None, 1, 1, 0, 0)
        host.socket.send(enet.Address(b"127.0.0.1", {heard.port}), b"x")
    """
    record(tmp_path, write_game(tmp_path, text))
    assert heard() == 1
    os.remove(tmp_path / "history")
    played = replay(tmp_path)
    assert not played.is_exact and not heard() and not (tmp_path / "history").exists()
    for part in ("use the network", 'add "net" to `allow-native`', f"game.py:{7 if has_supervisor() else 5}"):
        assert part in played.message


@pytest.mark.posix("its C library")
def test_each_way_into_native_code_is_guarded(tmp_path):
    need_module("panda3d")
    shutil.copy(ENET, tmp_path / "libnet.so")
    text = """
        import _cffi_backend, ctypes, enet, gc, sys
        from panda3d import core, direct
        libc = ctypes.CDLL(None)
        class Doomed:
            def __del__(self):  # it gets errors, where the game would depart at the first
                for way in (
                    lambda: libc.system,
                    lambda: libc.syscall,
                    lambda: ctypes.CFUNCTYPE(None)(("sendto", libc)),
                    lambda: ctypes.CDLL("./libnet.so"),
                    lambda: _cffi_backend.load_library("./libnet.so"),
                    lambda: _cffi_backend.FFI().dlopen(None),
                    lambda: enet.Host(None, 1, 1, 0, 0).service(0),
                    lambda: core.Socket_UDP(),
                    lambda: core.PStatClient.connect(object()),
                    lambda: direct.CConnectionRepository().tryConnectNet(None),
                ):
                    try:
                        libc.getenv(b"OTHER_WAY") and way()
                    except PermissionError as error:
                        print(error.strerror.split('"')[1], file=sys.stderr)
        def main():
            doomed = Doomed()
            doomed.itself = doomed
        main()
        gc.collect()
    """
    env = {"OTHER_WAY": "1"} | without_supervisor(tmp_path)
    played = assert_replays(tmp_path, record(tmp_path, write_game(tmp_path, text)), env=env)
    refused = "system syscall sendto libnet libnet libc enet panda3d panda3d panda3d"
    assert played.stderr.split() == refused.split()


def test_what_pyglet_or_python_itself_loads_stops_no_replay(tmp_path):
    need_module("pyglet")
    for package in ("gi", "early"):
        (folder := tmp_path / "site-packages" / package).mkdir(parents=True)
        shutil.copy(ENET, folder)
    write_game(folder.parent, "from . import enet\nraise ImportError('no GStreamer')", "gi/__init__.py")
    write_game(folder.parent, "import early.enet", "sitecustomize.py")
    text = """
        import pyglet, sys
        pyglet.options["audio"], pyglet.options["shadow_window"] = ("silent",), False
        import pyglet.media
        print("gi.enet" in sys.modules)
    """
    env = {"PYTHONPATH": str(folder.parent)}
    assert record(tmp_path, write_game(tmp_path, text), env=env) == f"{sys.platform == 'linux'}\n"
    played = replay(tmp_path, env=env)
    assert played.is_exact and ("early was loaded before the game" in played.stderr) != has_supervisor(), (
        played
    )


@pytest.mark.linux("seccomp")
def test_a_retry_has_an_escort_for_what_was_loaded_before_the_game(start_host, tmp_path, heard):
    need_supervisor()
    (folder := tmp_path / "site-packages" / "early").mkdir(parents=True)
    shutil.copy(ENET, folder)
    write_game(folder.parent, "import early.enet", "sitecustomize.py")
    text = f"""
        from early import enet
        from hitstop.game_agent import tick
        host = enet.Host(None, 1, 1, 0, 0)
        host.socket.send(enet.Address(b"127.0.0.1", {heard.port}), b"x")
        tick()
        tick()
    """
    host = start_host("run", write_game(tmp_path, text), env={"PYTHONPATH": str(folder.parent)})
    host.go("tick 1")
    assert heard() == 1
    assert 'add "early"' in host.error("retry 1") and not heard()


@pytest.mark.wine_lacks("numpy aborts on import")
def test_a_retry_saves_nothing_through_a_known_library_until_it_arrives(start_host, tmp_path):
    need_module("panda3d")
    text = """
        import numpy, PIL.Image
        from panda3d.core import compressFile, PNMImage
        from hitstop.game_agent import tick
        numpy.zeros(3).tofile("1.saved"), numpy.memmap("2.saved", mode="w+", shape=3).flush()
        PIL.Image.new("L", (2, 2)).save("3.saved", "tiff", compression="tiff_lzw")
        PNMImage(2, 2).write("4.saved.png")
        tick()
        tick()
        compressFile("game.py", "5.saved", 6)
        while True:
            tick()
    """
    host = start_host("run", write_game(tmp_path, text))
    host.go("tick 3")
    assert len([path.unlink() for path in list(tmp_path.glob("*.saved*"))]) == 5
    assert "native code that can change files (compressFile)" in host.error("retry")
    host.go("retry 1")
    assert not list(tmp_path.glob("*.saved*"))
    host.go("tick 2")
    assert host.stop["tick"] == 3 and (tmp_path / "5.saved").exists()


@pytest.mark.posix("its C library")
def test_the_past_and_a_retry_stop_short_until_the_user_allows_it(start_host, tmp_path, heard):
    text = f"""
        import ctypes, enet
        from hitstop.game_agent import tick
        for frame in range(9):
            if frame == 2:
                libc = ctypes.CDLL(None)
                libc.close(libc.creat(b"save", 0o600))
            if frame == 4:
                host = enet.Host(None, 1, 1, 0, 0)
                host.socket.send(enet.Address(b"127.0.0.1", {heard.port}), b"x")
            tick()
    """

    def allow(*names):
        (tmp_path / "pyproject.toml").write_text(f"[tool.hitstop]\nallow-native = {list(names)}")

    host = start_host("run", write_game(tmp_path, text))
    host.go("tick 7")
    assert heard() == 1
    os.remove(tmp_path / "save")
    assert 'add "creat"' in host.error("retry")
    assert not (tmp_path / "save").exists()
    allow("creat")
    assert "native code that can use the network (Socket.send)" in host.error("retry")
    host.go("goto 6")
    (departure,) = host.all("diverged")
    assert departure["tick"] == 4 and 'add "enet"' in departure["message"] and not heard()
    allow("creat", "enet")
    host.go("goto 6")
    assert host.stop["tick"] == 6 and heard()
