"""Facts of the process and of the machine."""

import _socket
import locale
import os
from contextlib import suppress
from typing import Any

from ...runtime.cpython.supervision import trusted
from ..gate import gate
from ..looks import real_call
from ..source import Call, Source
from .kinds import after_library, as_set, as_struct, declare_all, declare_facts, noted

NAMES = "the names of this machine and its user"


def declare() -> None:
    declare_facts(os, "os", "getpid getppid getpgrp getuid geteuid getgid getegid getgroups")
    declare_facts(os, "os", "cpu_count sysconf listdrives listvolumes listmounts")
    declare_facts(os, "os", "sched_getaffinity", **as_set())
    declare_facts(os, "os", "get_terminal_size", **as_struct(os.terminal_size))
    declare_facts(os, "os", "uname", holds=NAMES, **as_struct(os.uname_result))
    declare_facts(os, "os", "getlogin", holds=NAMES)
    declare_facts(_socket, "socket", "gethostname", holds=NAMES)
    declare_all(os, "os", "getloadavg")
    after_library("pwd", _declare_users)
    after_library("platform", _declare_platform)
    after_library("screeninfo.screeninfo", _declare_monitors)
    _declare_locale()


def harmless(call: Call, /, *args: Any, **kwargs: Any) -> Any:
    """A replay's guard lets this start a program, which only looks at the machine."""
    with trusted():
        return call(*args, **kwargs)


def _declare_users(pwd: Any) -> None:
    declare_facts(pwd, "pwd", "getpwuid getpwnam", holds=NAMES, **as_struct(pwd.struct_passwd))


def _declare_platform(platform: Any) -> None:
    """These keep their answers, so what they read in turn depends on who has asked before."""
    declare_facts(platform, "platform", "platform architecture libc_ver mac_ver win32_ver win32_edition")
    declare_facts(platform, "platform", "freedesktop_os_release")
    declare_facts(
        platform,
        "platform",
        "uname",
        save=lambda it: [it.system, it.node, it.release, it.version, it.machine],
        load=lambda fields, call: platform.uname_result(*fields),
        holds=NAMES,
    )
    processor = Source("platform.processor", key=lambda: None, spare=lambda *_: "")
    read = gate.through(processor, platform._Processor.get)
    gate.patcher.replace(platform._Processor, "get", staticmethod(read))


def _declare_monitors(screeninfo: Any) -> None:
    """Every Ursina game asks for them."""
    declare_facts(
        screeninfo,
        "screeninfo",
        "get_monitors",
        save=lambda monitors, /, *_, **__: [dict(vars(each)) for each in monitors],
        load=lambda rows, /, *_, **__: [screeninfo.Monitor(**row) for row in rows],
    )


def _declare_locale() -> None:
    set_locale = locale.setlocale

    def load(name: str, call: Call, /, category: int, locale: object = None) -> str:
        with suppress(Exception):  # this machine may lack it
            set_locale(category, name)
        return name

    name = noted("locale", lambda: set_locale(locale.LC_CTYPE))  # it decides how `open` reads text
    if name and gate.is_replay:
        load(name, set_locale, locale.LC_CTYPE)
    declare_all(locale, "locale", "_setlocale", load=load, when=lambda _, name=None: name is not None)
    declare_facts(locale, "locale", "_setlocale", when=lambda _, name=None: name is None, look=real_call)
    # A replay's locale is the recorded one.
    declare_facts(locale, "locale", "_localeconv nl_langinfo getencoding", look=real_call)
