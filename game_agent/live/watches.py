"""Watchpoints: stop, or log, where a value changes.

Where only attribute writes can change it, their class tells us. Otherwise we look after every line.
"""

import re
from threading import RLock, get_ident
from types import FrameType
from typing import TYPE_CHECKING, Any

from ...breakpoints.syntax import expression_problem
from ...protocol.errors import LocalError
from ...protocol.messages.live import Watch, WatchEnded, Watching
from ..control.stop import Stop
from ..inspection.attributes import MISSING, type_name
from ..inspection.context import frame_of, scratch_of
from ..inspection.evaluate import describe_error
from ..inspection.frame_locals import read_locals
from ..inspection.previews import Previewer, container_kind
from ..threads import Inside, game_frames, stack_of
from ..tracing.entries import is_in_trigger
from ..tracing.triggers import CONDITION_ERRORS
from .paths import Path
from .snapshots import MOST_ITEMS, changes_unseen, is_atom, size_of, snapshot
from .write_hooks import WriteHooks, can_hook

if TYPE_CHECKING:
    from ..agent import Agent

MOST_WATCHES = 64


class _Watch:
    def __init__(self, request: Watch, path: Path) -> None:
        self.request = request
        self.path = path
        self.words = set(re.findall(r"\w+", request.expression))
        self.has_failed = False
        self.remember(path.walk())

    def remember(self, chain: list[Any]) -> None:
        value = chain[-1]
        self.snapshot = snapshot(value)
        self.text = "<not set>" if value is MISSING else Previewer().text(value)[0]
        self.old = value if is_atom(value) else self.text
        self.addresses = [object.__hash__(each) for each in self.holders(chain)]
        self.slow = self._why_slow(chain)

    def holders(self, chain: list[Any]) -> list[Any]:
        """The objects whose attribute writes can change it."""
        return [each for each in chain if can_hook(each) and not is_atom(each)]

    def _why_slow(self, chain: list[Any]) -> str:
        for holder, (is_attribute, _) in zip(chain[:-1], self.path.links, strict=False):
            if holder is self.path.module:
                return "it is a module's global"
            if not (is_attribute and can_hook(holder)) and container_kind(holder) is not tuple:
                return f"a {type_name(type(holder))} does not tell of writes"
        return f"a {type_name(type(chain[-1]))} can change in place" if changes_unseen(chain[-1]) else ""

    def is_wanted(self, frame: FrameType, old: object, chain: list[Any]) -> bool:
        """The condition sees the watch's own names first, then the writer's, then those where it was set."""
        names = {"old": old, "new": chain[-1]}
        if self.path.links and self.path.links[-1][0]:
            names[self.path.links[-1][1]] = chain[-1]
        names[self.path.root_name] = chain[0]
        condition = self.request.condition
        return not condition or bool(
            eval(condition, self.path.module | frame.f_globals | read_locals(frame) | names)
        )


class Watches:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._lock = RLock()
        self._watches: dict[int, _Watch] = {}
        self._slow: list[_Watch] = []
        self._hooks = WriteHooks(agent.guarded(self._on_write))
        self._last_lines: dict[int, tuple[FrameType, int]] = {}  # what each thread is running
        agent.hooks.forked.add(lambda: setattr(self, "_lock", RLock()))
        agent.hooks.stop_ends.add(lambda _: self._accept_changes())

    def add(self, request: Watch) -> Watching:
        agent = self._agent
        if len(self._watches) >= MOST_WATCHES:
            raise LocalError(f"a game takes at most {MOST_WATCHES} watches")
        if request.condition and (problem := expression_problem(request.condition)):
            raise LocalError(f"the condition is not a Python expression: {problem}")
        frame, names = (
            frame_of(agent, request.stop, request.frame),
            agent.names | scratch_of(agent, request.stop),
        )

        def make() -> _Watch:
            path = Path(request.expression, frame, names)
            is_key = bool(path.links) and not path.links[-1][0]  # which may well not be there yet
            if size_of(path.walk(strict=not is_key)[-1]) > MOST_ITEMS:
                raise LocalError(
                    f"{request.expression} has more than {MOST_ITEMS:,} items; watch a part of it"
                )
            return _Watch(request, path)

        watch = agent.evaluations.run(make)
        with self._lock:
            self._watches[request.number] = watch
            self._arrange()
        return Watching(watch.text, watch.slow)

    def remove(self, number: int) -> None:
        with self._lock:
            self._watches.pop(number, None)
            self._arrange()

    def clear(self) -> None:
        for number in list(self._watches):
            self._end(number, "the host was away")

    def drop_the_dead(self) -> None:
        for number, watch in list(self._watches.items()):
            if watch.path.is_gone():
                self._end(number, "its object is gone")

    def _end(self, number: int, reason: str) -> None:
        self.remove(number)
        self._agent.link.send(WatchEnded(number, reason), even_if_away=True)

    def _arrange(self) -> None:
        watches = list(self._watches.values())
        quick = [watch for watch in watches if not watch.slow]
        self._hooks.listen_to([each for watch in quick for each in watch.holders(watch.path.walk())])
        was_slow, self._slow = bool(self._slow), [watch for watch in watches if watch.slow]
        if was_slow != bool(self._slow):
            self._last_lines = {}
            for ident, top in game_frames().items() if self._slow else ():
                self._note_line(ident, top)
            self._agent.control.observe(self if self._slow else None)

    def _accept_changes(self) -> None:
        """What the user changed at a stop is no news."""
        with self._lock:
            for watch in self._watches.values():
                if snapshot((chain := watch.path.walk())[-1]) != watch.snapshot:
                    watch.remember(chain)
            self._arrange()

    def _on_write(self, writer: FrameType) -> None:
        with Inside():
            for watch in list(self._watches.values()):
                if not watch.slow:
                    self._look(watch, writer, self._agent.index.line_of(writer))

    def on_line(self, frame: FrameType) -> None:
        self._look_back(frame)
        self._last_lines[get_ident()] = frame, self._agent.index.line_of(frame)

    def on_exit(self, frame: FrameType) -> None:
        self._look_back(frame)
        self._note_line(get_ident(), frame.f_back)  # the rest of the caller's line runs with no event

    def _note_line(self, ident: int, top: FrameType | None) -> None:
        index = self._agent.index
        if frame := next((each for each in stack_of(top) if index.is_game_code(each.f_code)), None):
            self._last_lines[ident] = frame, index.line_of(frame)
        else:
            self._last_lines.pop(ident, None)

    def _look_back(self, frame: FrameType) -> None:
        for watch in self._slow:
            if snapshot(watch.path.walk()[-1]) != watch.snapshot and not is_in_trigger(frame):
                lines = dict(self._last_lines)
                mine = lines.pop(get_ident(), (frame, self._agent.index.line_of(frame)))
                # Another thread may have written it just before it lost the GIL. Its line would name it.
                named = (each for each in (mine, *lines.values()) if self._names(watch, *each))
                self._look(watch, *next(named, mine))

    def _names(self, watch: _Watch, frame: FrameType, line: int) -> bool:
        text = self._agent.index.info(frame.f_code).script.lines[line - 1 : line]
        return not watch.words.isdisjoint(re.findall(r"\w+", "".join(text)))

    def _look(self, watch: _Watch, writer: FrameType, line: int) -> None:
        with self._lock:
            chain, old, old_text = watch.path.walk(), watch.old, watch.text
            has_changed = snapshot(chain[-1]) != watch.snapshot
            has_moved = watch.addresses != [object.__hash__(each) for each in watch.holders(chain)]
            if chain[0] is None or not (has_changed or has_moved):
                return
            was_slow = watch.slow
            watch.remember(chain)
            if has_moved or was_slow != watch.slow:
                self._arrange()
        message = f"{watch.request.expression}: {old_text} → {watch.text}"
        try:
            if not has_changed or not watch.is_wanted(writer, old, chain):
                return
        except CONDITION_ERRORS as error:
            if watch.has_failed:
                return
            watch.has_failed = True
            message += f"; the condition `{watch.request.condition}` raised {describe_error(error)}"
        del chain
        self._report(watch, writer, line, message, {"old": old_text, "new": watch.text})

    def _report(
        self, watch: _Watch, writer: FrameType, line: int, message: str, values: dict[str, str]
    ) -> None:
        control, script = self._agent.control, self._agent.index.info(writer.f_code).script
        if watch.request.logs:
            control.logged(
                f"{message} in {writer.f_code.co_qualname} at {script.name}:{line}", script.path, line
            )
        elif self._agent.link.has_host:
            stack = [(writer, line), *control.stack_at(writer.f_back)]
            details = values | {"watch": str(watch.request.number)}
            control.halt(Stop("watch", get_ident(), stack, message, details=details))
