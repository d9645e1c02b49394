"""On Linux native code runs in a replay, and the kernel holds back each effect, however it is asked for."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from hitstop.game_agent.features.replay.native.calls import PROCESSORS, calls_of
from hitstop.game_agent.features.replay.native.effects import effect_of_library
from support.native import build_library, listening, need_supervisor, without_supervisor
from support.replay import assert_replays, feed, record, replay, write_game

pytestmark = pytest.mark.linux("seccomp and Landlock")

# It imports no function with an effect.
RAW = r"""
    #define _GNU_SOURCE
    #include <fcntl.h>
    #include <netinet/in.h>
    #include <pthread.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/syscall.h>
    #include <sys/un.h>
    static long raw(long number, long a, long b, long c, long d, long e, long f) {
    #ifdef __aarch64__
        register long x8 asm("x8") = number, x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c;
        register long x3 asm("x3") = d, x4 asm("x4") = e, x5 asm("x5") = f;
        asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
        return x0;
    #else
        register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = f;
        asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
        return number;
    #endif
    }
    #define SIX(n, a, b, c, d, e, f, ...) raw(n, (long)a, (long)b, (long)c, (long)d, (long)e, (long)f)
    #define CALL(name, ...) SIX(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
    #define UDP CALL(socket, AF_INET, SOCK_DGRAM)
    #define AT(port) struct sockaddr_in to = {AF_INET, __builtin_bswap16(port), {0x0100007F}}

    int twice(int number) { return 2 * number; }
    int is_other_way(void) { return getenv("OTHER_WAY") != 0; }
    int to_port(long port) { AT(port); return CALL(sendto, UDP, "x", 1, 0, &to, sizeof to); }
    int connected(long port) {
        AT(port);
        long udp = UDP;
        CALL(connect, udp, &to, sizeof to);
        return CALL(write, udp, "x", 1);
    }
    int as_message(long port) {
        AT(port);
        struct iovec part = {"x", 1};
        struct mmsghdr messages[] = {{{&to, sizeof to, &part, 1}}};
        return CALL(sendmsg, UDP, messages) + CALL(sendmmsg, UDP, messages, 1);
    }
    static void *deaf_thread(void *port) {
        sigset_t all;
        sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, 0), to_port((long)port);
    }
    int on_thread(long port) {
        pthread_t thread;
        return pthread_create(&thread, 0, deaf_thread, (void *)port) + pthread_join(thread, 0);
    }
    static int told[2];
    static pthread_t armed;
    static void *when_told(void *port) { char it; CALL(read, told[0], &it, 1), to_port((long)port); }
    int arm(long port) { return CALL(pipe2, told) + pthread_create(&armed, 0, when_told, (void *)port); }
    int fire(void) { return CALL(write, told[1], "x", 1) + pthread_join(armed, 0); }
    int escort(void) {
        char status[2000] = {0};
        long file = CALL(openat, AT_FDCWD, "/proc/self/status");
        CALL(read, file, status, sizeof status - 1), CALL(close, file);
        return atoi(strstr(status, "TracerPid:") + 10);
    }
    int wait_for_ever(void) { return CALL(ppoll, 0); }
    int is_filtered(void) { return CALL(prctl, 21) || CALL(prctl, 39); }  // by seccomp, or of no privileges
    int disconnect(void) { struct sockaddr to = {AF_UNSPEC}; return CALL(connect, UDP, &to, sizeof to); }
    int make(char *path) { return CALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT, 0600); }
    int to_file_socket(char *path) {
        struct sockaddr_un to = {AF_UNIX};
        for (int at = 0; path[at]; at++) to.sun_path[at] = path[at];
        return CALL(sendto, CALL(socket, AF_UNIX, SOCK_DGRAM), "x", 1, 0, &to, sizeof to);
    }
    int fork_(void) { if (!CALL(clone, SIGCHLD)) CALL(exit, 0); }
    int exec_(void) { char *words[] = {"sh", "-c", ": > made", 0}; return CALL(execve, "/bin/sh", words); }
    int exec_in_fork(void) { return CALL(clone, SIGCHLD) ? CALL(wait4, -1) : exec_(); }
    int kill_(int pid) { return CALL(kill, pid, SIGTERM); }
    int save(void) { return CALL(openat, AT_FDCWD, "kept", O_WRONLY | O_TRUNC); }
    int hide(void) { return CALL(fchmodat, AT_FDCWD, "kept", 0); }
"""
REFUSES, KILLS, ASKS = 0x50001, 0x80000000, 0x7FC00000


def in_sandbox(folder, call, action):
    """The environment of a Python whose seccomp filter does that to the call with that number."""
    text = f"""
        import ctypes, resource, struct
        from hitstop.game_agent.runtime.cpython.confinement import filter_calls
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.CDLL(None).prctl(38, *map(ctypes.c_ulong, (1, 0, 0, 0)))  # no new privileges
        steps = (0x20, 0, 0, 0), (0x15, 0, 1, {call}), (6, 0, 0, {action}), (6, 0, 0, 0x7FFF0000)
        seccomp = {PROCESSORS[os.uname().machine].seccomp}
        listener = filter_calls(seccomp, b"".join(struct.pack("HBBI", *it) for it in steps))
        if {action != ASKS}:
            ctypes.CDLL(None).close(listener)
    """
    (site := folder / "sandbox").mkdir(exist_ok=True)
    write_game(site, text, "sitecustomize.py")
    return {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    need_supervisor()
    return build_library(tmp_path_factory.mktemp("native"), "libraw", RAW)


@pytest.fixture
def heard():
    with listening() as heard:
        yield heard


def test_a_system_call_of_its_own_counts_as_an_effect_where_no_kernel_guards(tmp_path, raw, heard):
    assert effect_of_library(raw).endswith("(a system call of its own)")
    assert not effect_of_library(build_library(tmp_path, "libpure", "int twice(int it) { return 2 * it; }"))
    record(tmp_path, write_game(tmp_path, f"import ctypes\nctypes.CDLL('{raw}').to_port({heard.port})"))
    assert heard() == 1
    played = replay(tmp_path, env=without_supervisor(tmp_path))
    assert not played.is_exact and "the game comes to native code" in played.message and not heard()


def test_each_effect_fails_and_is_told(tmp_path, raw, heard):
    (kept := tmp_path / "kept").write_text("kept")
    mode = kept.stat().st_mode
    waits = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        subprocess.Popen(waits, stdin=subprocess.PIPE) as other,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as local,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.chdir(tmp_path), local.bind("local")
        text = f"""
            import ctypes, gc, signal
            raw = ctypes.CDLL("{raw}")
            class Doomed:
                def __del__(self):  # it goes on, where the game would depart at the first
                    if raw.is_other_way():
                        raw.to_port({heard.port}), raw.connected({heard.port}), raw.as_message({heard.port})
                        raw.to_file_socket(b"local"), raw.fork_(), raw.exec_(), raw.kill_({other.pid})
                        raw.save(), raw.hide()
            def main():
                doomed = Doomed()
                doomed.itself = doomed
            main()
            gc.collect()
            print(raw.twice(21), repr(signal.getsignal(signal.SIGURG)))
        """
        assert_replays(tmp_path, record(tmp_path, write_game(tmp_path, text)))  # harmless calls just run
        played = replay(tmp_path, env={"OTHER_WAY": "1"})
        with pytest.raises(BlockingIOError):
            local.recv(1)
    assert other.returncode == 0 and not heard() and not (tmp_path / "made").exists()
    assert (kept.read_text(), kept.stat().st_mode) == ("kept", mode)
    told = [line.partition("tries to ")[2].partition(", which")[0] for line in played.stderr.splitlines()]
    assert told == [
        *(f"use the network ({it} 127.0.0.1:{heard.port})" for it in ("sendto", "connect", "sendmsg")),
        "use the network (sendto local)",
        *(f"start a program ({it})" for it in ("clone", "execve")),
        f"signal a program (kill {other.pid})",
        *(f"change files ({it} {kept})" for it in ("openat", "fchmodat")),
    ]


def test_what_drivers_and_the_c_library_try_is_not_taken_for_the_network(tmp_path, raw, monkeypatch):
    text = f"""
        import ctypes, gc
        raw = ctypes.CDLL("{raw}")
        class Doomed:
            def __del__(self):
                if raw.is_other_way():
                    raw.to_file_socket(b"screen")
        def main():
            doomed = Doomed()
            doomed.itself = doomed
        main()
        gc.collect()
        if raw.is_other_way():
            assert raw.disconnect() == 0 and raw.make(b".glAb12Cd") < 0 and raw.make(b"/sys/made") < 0
            raw.to_file_socket(b"PulseServer"), raw.to_file_socket(b"nslcd")
    """
    record(tmp_path, write_game(tmp_path, text))
    monkeypatch.chdir(tmp_path)
    with ExitStack() as sockets:
        for name in "screen", "PulseServer", "nslcd":
            sockets.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(name)
        played = replay(tmp_path, env={"OTHER_WAY": "1", "WAYLAND_DISPLAY": "screen"})
    told = [line.partition("tries to ")[2].partition(" (")[0] for line in played.stderr.splitlines()]
    on_files = ["change files"] * os.access("/sys", os.W_OK)
    assert told == ["use the desktop", *on_files, "make a sound", "ask a service of the system's"], played
    assert played.is_exact, played


def test_a_replay_does_without_a_supervisor_in_a_sandbox_that_allows_none(tmp_path, raw, heard):
    record(tmp_path, write_game(tmp_path, f"import ctypes\nctypes.CDLL('{raw}').to_port({heard.port})"))
    assert heard() == 1
    number = PROCESSORS[os.uname().machine].seccomp
    for call, action in (number, REFUSES), (number, KILLS), (9999, ASKS):  # the last has a listener, as WSL
        played = replay(tmp_path, env=in_sandbox(tmp_path, call, action))
        assert "the game comes to native code" in played.message and not heard(), (action, played)


@pytest.mark.parametrize("way", ["to_port", "on_thread"])
def test_a_refused_call_ends_a_replay_and_a_test_until_it_is_allowed(tmp_path, raw, heard, way):
    text = f"""
        import ctypes
        from hitstop.game_agent import tick
        tick()
        ctypes.CDLL("{raw}").{way}({heard.port})
        tick()
    """
    record(tmp_path, write_game(tmp_path, text))
    assert heard() == 1
    for played in replay(tmp_path), feed(tmp_path):
        assert not played.is_exact and played.tick == 1 and not heard(), played
        assert all(it in played.message for it in ("use the network", 'add "libraw"', "game.py:5")), played
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\nallow-native = ["libraw"]')
    assert replay(tmp_path).is_exact and heard() == 1


def test_the_past_is_guarded_in_forks_and_a_retry_is_rehearsed(start_host, tmp_path, raw, heard):
    text = f"""
        import ctypes, time
        from hitstop.game_agent import tick
        raw, total = ctypes.CDLL("{raw}"), 0
        for frame in range(9):
            total += raw.twice(frame) + sum(range(500_000)) * 0  # enough work for checkpoints
            if frame == 5:
                raw.to_port({heard.port})
            tick()
    """
    host = start_host("run", write_game(tmp_path, text))
    host.go("tick 8")
    assert heard() == 1
    host.go("goto 4")
    assert host.value("total") == "12" and not host.all("diverged")
    host.go("goto 7")
    (departure,) = host.all("diverged")
    assert departure["tick"] == 5 and "game.py:8" in departure["message"] and not heard()
    refusal = host.error("retry 7")
    assert "ends at tick 5 of 7" in refusal and 'add "libraw"' in refusal and not heard()
    host.go("retry 5")
    assert host.value("total") == "20" and not host.stop.get("past") and not heard()
    host.go("tick 1")
    assert heard() == 1


def test_a_retry_has_no_effect_that_its_rehearsal_did_not_show(start_host, tmp_path, raw, heard):
    text = f"""
        import ctypes, pygame, signal
        raw, handled = ctypes.CDLL("{raw}"), []
        signal.signal(signal.SIGCHLD, lambda *_: handled.append("a child"))
        pygame.init(), pygame.display.set_mode((8, 8))  # with SDL's own threads
        raw.arm({heard.port})
        for frame in range(9):
            if frame == 2 and raw.escort():  # which stands for a clock that only native code reads
                pass
            pygame.display.flip()
    """
    (kept := tmp_path / "kept").write_text("kept")
    host = start_host("run", write_game(tmp_path, text))
    host.go("tick 4")
    was_filtered = host.value("raw.is_filtered()")
    for effect, told in (
        ("raw.fire()", f"use the network (sendto 127.0.0.1:{heard.port}) on another thread"),
        ("raw.save()", f"change files (openat {kept})"),
        ("raw.exec_in_fork()", "start a program (execve /bin/sh)"),
    ):
        write_game(tmp_path, text.replace("pass", effect))
        refusal = host.error("retry 4")
        assert all(it in refusal for it in ("ends at tick 2 of 4", told, 'add "libraw"')), refusal
    assert not heard() and kept.read_text() == "kept" and not (tmp_path / "made").exists()
    write_game(tmp_path, text.replace("pass", "escorted = True"))
    host.go("retry 4")
    assert host.value("escorted, raw.escort(), handled") == "(True, 0, [])"
    assert host.value("raw.is_filtered()") == was_filtered
    assert host.value("raw.fire()") == "1" and heard() == 1  # the thread is free too


def test_a_retry_ends_with_its_escort(start_host, tmp_path, raw):
    text = f"""
        import ctypes
        from hitstop.game_agent import tick
        raw = ctypes.CDLL("{raw}")
        if raw.escort():
            print(f"escort {{raw.escort()}}.", flush=True), raw.wait_for_ever()
        tick()
        tick()
    """
    host = start_host("run", write_game(tmp_path, text))
    host.go("tick 1")
    host.send("retry 1")
    host.wait_for_output(".")
    os.kill(int(host.output().removeprefix("escort ").partition(".")[0]), signal.SIGKILL)
    assert "was killed by SIGKILL" in host.wait_for("error")["message"]


def test_a_retry_says_so_where_it_can_have_no_escort(start_host, tmp_path, raw):
    text = f"""
        import ctypes
        from hitstop.game_agent import tick
        four = ctypes.CDLL("{raw}").twice(2)
        tick()
        tick()
    """
    (ptrace,) = (at for at, it in calls_of(PROCESSORS[os.uname().machine]).items() if it.name == "ptrace")
    host = start_host("run", write_game(tmp_path, text), env=in_sandbox(tmp_path, ptrace, REFUSES))
    host.go("tick 1")
    assert 'allow `ptrace`, or if it may run again, add "libraw"' in host.error("retry 1")
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\nallow-native = ["libraw"]')
    host.go("retry 1")
    assert host.value("four") == "4"


def test_the_numbers_of_this_processors_calls_are_the_systems(tmp_path):
    need_supervisor()
    calls = calls_of(PROCESSORS[os.uname().machine])
    rows = (
        f"#ifdef SYS_{it.name}\n + (SYS_{it.name} == {number})\n#else\n + ({number} > 450)\n#endif\n"
        for number, it in calls.items()
    )
    library = build_library(
        tmp_path, "numbers", f"#include <sys/syscall.h>\nint right() {{ return 0\n{''.join(rows)}; }}"
    )
    assert ctypes.CDLL(library).right() == len(calls)
