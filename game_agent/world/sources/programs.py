"""Other programs. A replay starts none, and is told what the recorded ones answered."""

import os
import stat
import sys
from os import fstat  # as it is before any source is declared
from threading import get_ident
from typing import Any

from ...runtime.threads import in_agent
from ..gate import gate
from ..source import NOTHING, Call, Nature, Source
from .channels import OUTPUTS, dummy
from .kinds import after_library, as_struct, declare_all, declare_chores, declare_facts, declare_limit
from .machine import harmless

SHARED_MEMORY = "memory that is shared with another process cannot be recorded"
_shares_memory: list[bool] = []
_ON_WINDOWS = "other programs cannot be recorded on Windows"


def declare() -> None:
    effect = Nature.EFFECT
    declare_all(os, "os", "system startfile", effect, about=_about_line)
    if sys.platform == "win32":  # elsewhere they are made of `fork`
        declare_all(os, "os", "spawnv spawnve", effect)
    declare_all(os, "os", "posix_spawn posix_spawnp", effect, about=_about_spawn)
    declare_all(os, "os", "kill killpg", effect, about=_about_numbers)
    declare_all(os, "os", "fork setsid setpgid setpgrp nice", effect)
    declare_all(os, "os", "forkpty", effect, load=lambda data, call: (data[0], dummy(data[1])))
    declare_all(os, "os", "pidfd_open", effect, load=lambda number, *_, **__: dummy(number))
    declare_all(os, "os", "wait waitpid getpgid getsid", Nature.STREAM, spare=_no_child)
    declare_all(os, "os", "wait3 wait4", Nature.STREAM, save=_save_usage, load=_load_usage, spare=_no_child)
    declare_all(
        os, "os", "waitid", Nature.STREAM, spare=_no_child, **as_struct(getattr(os, "waitid_result", None))
    )
    takes_descriptor = os.execve in os.supports_fd
    declare_all(os, "os", "execv execve", effect)  # only one that fails comes back to be recorded
    if takes_descriptor:
        os.supports_fd.add(os.execve)
    if not gate.is_replay:
        gate.patcher.audit("mmap.__new__", _on_mapping)
    after_library("subprocess", _declare_subprocess)
    after_library("webbrowser", _declare_webbrowser)
    after_library("ctypes.util", _declare_library_search)


def _declare_subprocess(subprocess: Any) -> None:
    popen = subprocess.Popen
    if sys.platform == "win32":
        gate.declare(popen, "_execute_child", Source("subprocess.Popen", Nature.EFFECT, save=_refuse))
        return
    start = Source("subprocess.Popen", Nature.EFFECT, save=_save_child, load=_load_child, about=_about_child)
    gate.declare(popen, "_execute_child", start)
    declare_chores(popen, "subprocess.Popen", "__del__")
    declare_chores(subprocess, "subprocess", "_cleanup")
    # It has taken `waitpid` by name, maybe before we came.
    declare_all(
        popen,
        "subprocess.Popen",
        "_internal_poll",
        load=_load_status,
        spare=_spare_status,
        look=_look_at_status,
    )


def _refuse(*args: object) -> None:
    raise ValueError(_ON_WINDOWS)


def _save_child(result: None, child: Any, *given: Any) -> int:
    if any(map(_is_read_back, _pipes_among(given))):
        raise ValueError("the program shares a file that the game has open to read and write")
    return int(child.pid)


def _load_child(pid: int, call: Call, child: Any, *given: Any) -> None:
    child.pid, child._child_created = pid, True
    child._close_pipe_fds(*_pipes_among(given))


def _pipes_among(given: tuple[Any, ...]) -> tuple[int, ...]:
    return given[10:16]


def _is_read_back(number: int) -> bool:
    """A replay's copy of the file would lack what the program writes."""
    if sys.platform == "win32" or number in (-1, 0, *OUTPUTS):
        return False
    import fcntl  # `subprocess` has loaded it

    try:
        is_file = stat.S_ISREG(fstat(number).st_mode)
    except OSError:  # the child's end of a pipe, which is closed by now
        return False
    return is_file and fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDWR


def _load_status(status: int | None, call: Call, child: Any, /, *args: object, **kwargs: object) -> object:
    if status is not None:
        child.returncode = status
    return status


def _spare_status(last: object, call: Call, child: Any, /, *args: object, **kwargs: object) -> object:
    return child.returncode


def _look_at_status(last: object, call: Call, child: Any, /, *args: object, **kwargs: object) -> object:
    return NOTHING if child.returncode is None else child.returncode


def _about_child(child: object, words: object, *args: object) -> str:
    return _command(words)


def _about_spawn(path: object = None, words: object = None, *args: object, **kwargs: object) -> str:
    return _command(words)


def _about_line(command: object = None, *args: object, **kwargs: object) -> str:
    return _command(command)


def _command(words: object) -> str:
    """Without folders, which are others on another machine."""
    given: Any = words if isinstance(words, list | tuple) else [words]
    line = " ".join(os.fsdecode(each) for each in given if _is_plain_word(each))
    return " ".join(map(os.path.basename, line.replace(sys.executable, "python").split()))


def _is_plain_word(word: object) -> bool:
    """Another kind of path could tell that it is asked once more."""
    return isinstance(word, str | bytes) or type(word).__module__.startswith("pathlib")


def _about_numbers(*args: object, **kwargs: object) -> list[int]:
    return [int(each) for each in args if isinstance(each, int)]


def _no_child(*args: object, **kwargs: object) -> None:
    raise ChildProcessError("a replay has no child processes")


def _save_usage(result: Any, /, *args: object, **kwargs: object) -> object:
    return result[0], result[1], tuple(result[2])


def _load_usage(data: Any, /, *args: object, **kwargs: object) -> object:
    return data[0], data[1], __import__("resource").struct_rusage(data[2])


def _on_mapping(number: int, *args: object) -> None:
    if number == -1 and get_ident() not in in_agent and not _shares_memory:
        _shares_memory.append(True)
        declare_limit(os, "fork", SHARED_MEMORY)


def _declare_webbrowser(webbrowser: Any) -> None:
    declare_all(webbrowser, "webbrowser", "open", about=_about_page, spare=lambda *_, **__: False)


def _about_page(url: object = None, *args: object, **kwargs: object) -> str:
    return _command(url)


def _declare_library_search(util: Any) -> None:
    """It runs the system's tools. A replay may need a library that the recorded run did not."""
    declare_facts(
        util, "ctypes.util", "find_library", spare=lambda _, *call, **named: harmless(*call, **named)
    )
