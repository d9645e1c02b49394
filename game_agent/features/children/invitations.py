"""Invites each Python that the game starts with `subprocess`, or turns into with `os.execv`.

The invitation travels in that one program's environment, beside a folder on PYTHONPATH whose `sitecustomize`
takes both out again. So the game's own environment, the command line and every other program are untouched.
"""

import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from threading import get_ident
from typing import Any, NamedTuple

from ...runtime import host_pipes
from ...runtime.cpython.libraries import inherited_environment
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent, in_agent, stack_of
from ...world.gate import gate
from .commands import is_isolated, is_program, leads_to_python, mentions_python, python_command, words_of
from .hidden import HiddenPythons

_VARIABLE = "HITSTOP_INVITATION"
_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
_MOST_NOTICES = 20
_ADVICE = "start it with `subprocess` and a list of arguments"
_OWN_FLAGS = "give it `-m hitstop.game_agent` and the `+debuggerport` flag"


class Invitation(NamedTuple):
    flags: dict[str, str]
    key: str  # the child may have an environment that leads to no key, or to another
    project: tuple[str, str, str]
    launch: str
    waits: bool
    is_redirected: bool
    lags: dict[str, float]  # of the clocks
    host_pipes: list[str]
    after_exec: bool = False


class Invitations:
    def __init__(
        self,
        patcher: Patcher,
        hooks: Hooks,
        outbox: Outbox,
        invitation: Callable[[], Invitation],
        before_exec: Callable[[str, bool], None],
    ) -> None:
        """`before_exec` gets the program, and whether it is invited."""
        self._outbox, self._invitation, self._before_exec = outbox, invitation, before_exec
        self._plain_execve = os.execve
        self._told: set[str] = set()
        self._hidden = HiddenPythons(self._tell_of_hidden)
        hooks.poll.add(self._hidden.poll)
        patcher.after_import("subprocess", partial(self._wrap_popen, patcher))
        patcher.wrap(os, "execv", self._execv)
        patcher.wrap(os, "execve", self._execve)
        if self._plain_execve in os.supports_fd:
            os.supports_fd.add(os.execve)
        patcher.audit("os.system", self._on_shell)
        patcher.audit("os.posix_spawn", self._on_posix_spawn)

    def _wrap_popen(self, patcher: Patcher, module: Any) -> None:
        if hasattr(vars(module).get("Popen"), "_execute_child"):  # or it is a file of the game's
            patcher.wrap(module.Popen, "__init__", self._start)

    def _start(self, plain: Callable[..., None], /, *given: Any, **options: Any) -> None:
        command = given[1] if len(given) > 1 else options.get("args")
        program = ""
        if get_ident() not in in_agent:
            with InAgent():
                if len(given) <= 3:
                    program = self._prepare(command, options)
                elif mentions_python(command):
                    self._tell("a Python joins only if `Popen` gets its options by name")
        plain(*given, **options)
        if program and self._outbox.has_host and not gate.is_replay:
            self._hidden.watch(given[0].pid, program)

    def _prepare(self, command: Any, options: dict[str, Any]) -> str:
        """Invites it through `options`, or tells why not. Otherwise returns the name of the program."""
        words = words_of(command, by_shell=bool(options.get("shell")))
        if {"+debuggerport", "+debuggerhostname"}.intersection(words):  # it joins by itself
            return ""
        if options.get("executable") and not options.get("shell"):
            words[:1] = [os.fsdecode(options["executable"])]
        invitation = self._invitation()._replace(host_pipes=host_pipes.inherited(options))
        if options.get("stdout") is not None or options.get("stderr") is not None:
            invitation = invitation._replace(is_redirected=True)
        environment = _as_text(options.get("env"))
        if python := python_command(words, environment, os.fsdecode(options.get("cwd") or "")):
            if _is_another_user(options.get("user")):
                self._tell(f"{python[0]} does not join, because another user must not get the key")
            elif inviting := self._invite(python, environment, invitation):
                options["env"] = inviting
        elif leads_to_python(words):
            self._tell_of_hidden(os.path.basename(words[0]))
        elif options.get("shell") and mentions_python(command):
            self._on_shell(command)
        else:
            return os.path.basename(words[0]) if words else "a shell"
        return ""

    def _tell_of_hidden(self, program: str) -> None:
        self._tell(f"a Python that {program} starts does not join; {_OWN_FLAGS}")

    def _execv(self, plain: Callable[..., None], path: Any, words: Any, /) -> None:
        if inviting := self._prepare_exec(path, words, None):
            self._plain_execve(path, words, inviting)
        plain(path, words)

    def _execve(self, plain: Callable[..., None], path: Any, argv: Any, env: Any) -> None:
        plain(path, argv, self._prepare_exec(path, argv, env) or env)

    def _prepare_exec(self, path: Any, words: Any, env: Any) -> dict[str, str] | None:
        # `execvp` tries each folder of PATH, and most of those calls fail.
        if isinstance(path, int) or not is_program(path := os.path.abspath(os.fsdecode(path))):
            return None
        with InAgent():
            environment, invitation = _as_text(env), self._invitation()._replace(after_exec=True)
            python = python_command([path, *map(os.fsdecode, words[1:])], environment)
            inviting = self._invite(python, environment, invitation) if python else None
        self._before_exec(path, bool(inviting))
        return inviting

    def _invite(
        self, python: list[str], environment: dict[str, str], invitation: Invitation
    ) -> dict[str, str] | None:
        if is_isolated(python[1:]):
            self._tell(f"{python[0]} does not join, because -I, -E or -S keeps the agent out")
            return None
        if os.pathsep in _STARTUP or not os.path.isfile(os.path.join(_STARTUP, "sitecustomize.py")):
            self._tell(f"{python[0]} does not join, because this game's Hitstop cannot go on a PYTHONPATH")
            return None
        if os.path.dirname(python[0]) != os.path.dirname(sys.executable):
            self._tell(f"the game starts {python[0]}, which joins only if Hitstop is installed for it")
        # An empty entry would mean the working folder, so ours stands in for an empty variable too.
        own = [environment["PYTHONPATH"] or _STARTUP] if "PYTHONPATH" in environment else []
        return environment | {
            "PYTHONPATH": os.pathsep.join([_STARTUP, *own]),
            _VARIABLE: ascii(tuple(invitation)),
        }

    def _on_shell(self, command: object) -> None:
        if mentions_python(command):
            self._tell(f"a Python in a shell's command line does not join; {_ADVICE}")

    def _on_posix_spawn(self, path: object, words: object, environment: Any) -> None:
        callers = (frame.f_globals.get("__name__") for frame in stack_of(sys._getframe(1)))
        if mentions_python(path) and "subprocess" not in callers:
            self._tell(f"a Python that `os.posix_spawn` starts does not join; {_ADVICE}")

    def _tell(self, text: str) -> None:
        if self._outbox.has_host and text not in self._told and len(self._told) < _MOST_NOTICES:
            self._told.add(text)
            self._outbox.notify(text)


def _is_another_user(user: object) -> bool:
    return user is not None and (sys.platform == "win32" or user != os.geteuid())


def _as_text(environment: Mapping[Any, Any] | None) -> dict[str, str]:
    given = inherited_environment() if environment is None else environment
    return {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
