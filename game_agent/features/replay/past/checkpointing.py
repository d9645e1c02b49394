"""A replay that has had no host leaves checkpoints: forks of itself that sleep, and fork again on order."""

import _signal  # type: ignore[import-not-found]
import gc
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import urandom, waitpid
from time import process_time
from typing import Any
from urllib.parse import unquote, urlsplit

from .....recording.reader import Recording
from ....engines.registry import engines
from ....runtime.cpython.forking import silent_fork
from ....runtime.limits import explain
from ....runtime.threads import agent_threads, top_frames
from ....world.gate import gate
from ....world.ticks import ticks
from ..thread_states import states_of_threads
from .line import Line, exit_now, own_folder
from .orders import SLOW_SECONDS, Exit, News, Order

if sys.platform == "linux":
    from .open_files import OpenFiles, UnforkableError, copy_folder

assert sys.platform == "linux"

_EVEN_SECONDS = 0.08  # of work between two, far from the goal
_DENSE_SECONDS = 0.01  # and just before it
_GAP_PER_REST = 15
_WORK_PER_COST = 8  # so that a game whose forks are slow has fewer


class Checkpointing:
    def __init__(self, line: Line, recording: Recording) -> None:
        self._line, self._recording = line, recording
        self._databases: set[str] = set()  # where they lie within the folder
        self._left_at = 0.0  # the last checkpoint, in this process's time
        self._tried_at, self._tried_tick = 0.0, 0
        self._cost = 0.0  # of the last try
        self._fails_since: float | None = None
        self._obstacle = ""
        gate.patcher.audit("sqlite3.connect", self._on_database)

    @property
    def seconds_since(self) -> float:
        """Of work, since the last checkpoint."""
        return process_time() - self._left_at

    @property
    def seconds_in_vain(self) -> float:
        """For how much work none has been possible."""
        return 0.0 if self._fails_since is None else process_time() - self._fails_since

    def explain_slowness(self) -> None:
        if self._obstacle and self.seconds_in_vain > SLOW_SECONDS:
            explain(f"going back is slow here: while {self._obstacle}, no checkpoint can be left")

    def is_due(self, order: Order) -> bool:
        """Near the goal, each gap is a part of the one before."""
        if order.is_ahead:
            return False
        gap = ticks.count - self._tried_tick
        if gap >= (order.tick - 1 - ticks.count) * _GAP_PER_REST:
            least_work = max(_DENSE_SECONDS, self._cost)
        elif gap >= order.least_gap:
            least_work = max(_EVEN_SECONDS, self._cost * _WORK_PER_COST)
        else:
            return False
        return process_time() - self._tried_at > least_work

    def leave(self, prepare: Callable[[], object]) -> bool:
        """True in each replay that the checkpoint forks. The checkpoint itself never returns."""
        if ticks.count and self._fails_since is None and len(gate.lanes) == 1:
            prepare()
        began = process_time()
        is_born, has_left = False, False
        try:
            with _undisturbed():
                is_born, has_left = self._leave(), True
            self._obstacle = ""
        except UnforkableError as error:
            self._obstacle = str(error) or self._obstacle
        except OSError:
            self._obstacle = "the system is short of disk space, files or processes"
        self._tried_at, self._tried_tick = process_time(), ticks.count
        if not is_born:
            self._cost = self._tried_at - began
        if has_left:
            self._left_at, self._fails_since = self._tried_at, None
        elif self._fails_since is None:
            self._fails_since = self._tried_at
        return is_born

    def _leave(self) -> bool:
        if _signal.sigpending():  # asked first, since the end of a fork's child makes one
            raise UnforkableError("a signal is pending")
        _be_only_thread()
        # One that has seen the end of what is written has acted on that, and would miss what comes.
        if self._recording.is_played_out:
            raise UnforkableError
        shared = (*self._line.descriptors, own_folder.descriptor)
        databases = {own_folder.real + each for each in self._databases}
        files = OpenFiles(shared, self._recording.descriptor, databases)
        folder = _beside_own(f"at-{ticks.count}-{urandom(4).hex()}")
        try:
            stored = copy_folder(own_folder.real, folder) + files.store_nameless(folder)
            if not _fork_for_spawner():
                return False
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        try:
            self._sleep(folder, stored, files)
        except BaseException:  # it must not run on as a second copy of its parent
            exit_now(Exit.LOST)
        return True

    def _sleep(self, folder: str, stored: int, files: OpenFiles) -> None:
        """It returns only in a fork."""
        self._move_into(folder)
        self._line.report(News.CHECKPOINT, ticks.count, stored=stored)
        while True:
            new = _beside_own(self._line.await_order().name)
            copy_folder(folder, new)
            if _fork_for_spawner():
                break
        self._move_into(new)
        self._line.report(News.BORN, ticks.count)
        if files.have_changed():
            exit_now(Exit.OUTDATED)
        files.open_anew()

    def _move_into(self, folder: str) -> None:
        own_folder.change_to(folder)
        self._line.tie()

    def _on_database(self, given: Any) -> None:
        name = os.fsdecode(given)
        path = unquote(urlsplit(name).path) if name.startswith("file:") else name
        self._databases.add(path.removeprefix(gate.folder))


def _beside_own(name: str) -> str:
    return os.path.join(os.path.dirname(own_folder.real), name)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """The collector could close a file of the game's, and the game could hear of a child's end."""
    was_collecting, mask = gc.isenabled(), _signal.pthread_sigmask(_signal.SIG_BLOCK, [_signal.SIGCHLD])
    gc.disable()
    try:
        yield
    finally:
        _signal.sigtimedwait([_signal.SIGCHLD], 0)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        if was_collecting:
            gc.enable()


def _be_only_thread() -> None:
    if agent_threads or len(top_frames()) > 1:
        raise UnforkableError("the game has a second thread, even an idle one")
    if not engines.prepare_fork():
        raise UnforkableError("the game has a real window, as for OpenGL, or an engine that cannot be forked")
    if _count_threads() > 1:  # a library that is made for forks, as OpenBLAS is, ends its own
        if not (pid := silent_fork()):
            exit_now(0)
        _reap(pid)
    if _count_threads() > 1:
        raise UnforkableError("a library of the game's has a native thread")


def _count_threads() -> int:
    return sum(not each.is_exiting for each in states_of_threads().values())


def _fork_for_spawner() -> bool:
    """True in the fork. Its parent ends at once, so that the spawner adopts it. Raises OSError."""
    if pid := silent_fork():
        _reap(pid)
        return False
    try:
        if not silent_fork():
            return True
    except BaseException:
        exit_now(1)
    exit_now(0)


def _reap(pid: int) -> None:
    if pid < 0:
        raise OSError("the system has no room for another process")
    with suppress(ChildProcessError):  # the game ignores its children's ends
        waitpid(pid, 0)
