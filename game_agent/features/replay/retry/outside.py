"""Connections, programs and the process in a retry: what is real at once, and what cannot be taken over."""

import gc
import os
from contextlib import suppress
from typing import Any
from weakref import ref

from ....world.retry import Retry, really
from ....world.source import Call
from ....world.sources.channels import is_channel

_CONNECTING = ("bind", "connect", "connect_ex")
_FORKS = ("os.fork", "os.forkpty", "os.posix_spawn", "os.posix_spawnp")
_WAITS = ("os.wait", "os.waitpid", "os.wait3", "os.wait4")
_POLLERS = [f"{kind}.{name}" for kind in ("poll", "epoll") for name in ("register", "modify", "unregister")]
_OF_PROCESS = ("os.getpid", "os.getppid", "os.getpgrp", "an import", "signal.pthread_sigmask")


class RetryOutside:
    def __init__(self, retry: Retry) -> None:
        self._sockets: list[tuple[ref[Any], str]] = []
        self._programs: list[ref[Any]] = []
        self._children: set[int] = set()
        self._devices: dict[int, str] = {}
        self._variables: set[str] = set()  # that the game has changed
        retry.use(really, *_OF_PROCESS, "socket.setsockopt")
        retry.use(_id_of, "id")
        retry.use(_also_really, *_POLLERS)
        retry.use(self._connect, *(f"socket.{name}" for name in _CONNECTING))
        retry.use(self._start_program, "subprocess.Popen", "multiprocessing.Process.start")
        retry.use(self._fork, *_FORKS)
        retry.use(self._wait, *_WAITS)
        retry.use(self._open_device, "device.open", "the opening of a device")
        retry.use(self._read_variable, "os.environ")
        retry.use(self._change_variable, "environment __setitem__", "environment __delitem__")
        retry.use(really, "environment putenv", "environment unsetenv")
        retry.obstacles.append(self._obstacle)

    def _obstacle(self) -> str:
        if self._find_obstacle():
            gc.collect()  # what the game has dropped may be in a cycle
        return self._find_obstacle()

    def _find_obstacle(self) -> str:
        for socket, address in self._sockets:
            if (it := socket()) and it.fileno() >= 0:
                return f"the game has a connection open{address}"
        for program in self._programs:
            if (it := program()) and it.returncode is None:
                return f"the game has started a program that may still run (process {it.pid})"
        if self._children:
            return f"the game has a child process (process {min(self._children)})"
        return next((f"the game has {it} open" for fd, it in self._devices.items() if is_channel(fd)), "")

    def _connect(self, fed: Call, call: Call, socket: Any, address: Any, /) -> Any:
        """Even one that fails may be under way. The game closes a socket that it gives up."""
        named = ":".join(map(str, address[:2])) if isinstance(address, tuple) else str(address)
        self._sockets = [it for it in self._sockets if it[0]()] + [(ref(socket), f" ({named})")]
        try:
            return fed(socket, address)
        except OSError as error:
            if not isinstance(error, BlockingIOError):
                self._sockets = [it for it in self._sockets if it[0]() is not socket]
            raise

    def _start_program(self, fed: Call, call: Call, program: Any, /, *args: Any) -> None:
        fed(program, *args)
        self._programs.append(ref(program))

    def _fork(self, fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        result = fed(*args, **kwargs)
        self._children.add(result if type(result) is int else result[0])
        return result

    def _wait(self, fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        result = fed(*args, **kwargs)
        self._children.discard(result[0])
        return result

    def _open_device(self, fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        if (number := fed(*args, **kwargs)) is None:
            self._devices[args[0].fileno()] = os.fsdecode(args[0].name)
        else:
            self._devices[number] = os.fsdecode(args[0] if args else kwargs["path"])
        return number

    def _read_variable(self, fed: Call, call: Call, environ: object, name: Any) -> Any:
        return (call if os.fsdecode(name) in self._variables else fed)(environ, name)

    def _change_variable(self, fed: Call, call: Call, environ: object, name: Any, *value: Any) -> None:
        self._variables.add(os.fsdecode(name))
        with suppress(KeyError):  # only the recorded run had it
            call(environ, name, *value)


def _id_of(fed: Call, call: Call, thing: object) -> Any:
    """That of a list, say, is asked afresh each time, so it would change at the arrival."""
    return (fed if type(thing).__weakrefoffset__ else call)(thing)


def _also_really(fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    result = fed(*args, **kwargs)
    with suppress(OSError):  # a dummy is not quite the real thing
        call(*args, **kwargs)
    return result
