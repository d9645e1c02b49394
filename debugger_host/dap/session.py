"""One editor's session: the table of requests, and their responses and events in the right order."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..commands import Runner
from ..errors import CommandError
from ..faults import describe
from ..model.debugger import Debugger
from ..model.game import Game
from ..states import StateByType
from ..text import counted, safe_lines
from .arguments import Arguments
from .channel import MAX_UNREAD_BYTES, Channel
from .framing import Json, Malformed

MAX_OPEN_REQUESTS = 10_000
_JOIN_SECONDS = 10.0
_GOODBYE_SECONDS = 0.2
# VS Code shows a refusal where `[text](command:name)` is a link, and a refusal may quote the game.
_LINK = re.compile(r"\](?=\((?:command|file|https?):)", re.IGNORECASE)

Action = Callable[["Session", Arguments], Awaitable[Json | None]]


@dataclass(frozen=True)
class _Handler:
    action: Action
    leads_events: bool


_HANDLERS: dict[str, _Handler] = {}
CAPABILITIES: Json = {}


def request(
    command: str, *, leads_events: bool = False, **capabilities: object
) -> Callable[[Action], Action]:
    """With `leads_events` the response goes out before the events that the request causes."""

    def register(action: Action) -> Action:
        _HANDLERS[command] = _Handler(action, leads_events)
        CAPABILITIES.update(capabilities)
        return action

    return register


class Session:
    def __init__(self) -> None:
        self.editor_supports: set[str] = set()
        self.is_vscode = False
        self.first_line = self.first_column = 1
        self.model: Debugger | None = None  # from `launch` or `attach` on
        self.is_over = asyncio.Event()
        self.open_requests: dict[asyncio.Task[None], int] = {}
        self.shown_progress: set[str] = set()  # the `progressId` of each request that has one now
        self._channel = Channel(self._on_message, self.is_over.set)
        self.state = StateByType().of  # each part's own record of this session
        self._asked: dict[int, asyncio.Future[Json]] = {}
        self._leaders = 0
        self._held_events: list[Json] = []
        self._dropped_characters = 0
        self._closing: asyncio.Task[None] | None = None

    @property
    def debugger(self) -> Debugger:
        if not self.model:
            raise CommandError("there is no game yet; send launch or attach first")
        return self.model

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.debugger)

    @property
    def game(self) -> Game:
        """The current one."""
        if self.debugger.process and not self.debugger.process.plan.has_agent:
            raise CommandError("this game was started without debugging")
        return self.debugger.game

    @property
    def live_games(self) -> list[Game]:
        return self.model.live_games if self.model else []

    async def await_launch(self) -> None:
        """A game that is starting will be here in a moment, and an answer is better with it."""
        if (debugger := self.model) and debugger.process and debugger.process.plan.has_agent:
            with suppress(TimeoutError):
                async with asyncio.timeout(_JOIN_SECONDS):
                    await debugger.until(lambda: not debugger.is_launching)

    def editor_line(self, line: int) -> int:
        return max(line - 1 + self.first_line, 0)

    def game_line(self, line: int) -> int:
        return line + 1 - self.first_line

    def event(self, name: str, /, *, at_once: bool = False, **body: object) -> None:
        message = {"type": "event", "event": name, "body": body}
        if self._leaders and not at_once:
            self._held_events.append(message)
        else:
            self._channel.send(message)

    def output(self, category: str, text: str, **place: object) -> None:
        if self._channel.unread_bytes > MAX_UNREAD_BYTES // 2:
            self._dropped_characters += len(text)
        else:
            self.report_drops()
            self.event("output", at_once=True, category=category, output=safe_lines(text), **place)

    def report_drops(self) -> None:
        if dropped := self._dropped_characters:
            self._dropped_characters = 0
            text = f"dropped {counted(dropped, 'character')} that came faster than the editor takes them\n"
            self.event("output", at_once=True, category="console", output=text)

    async def ask(self, command: str, **arguments: object) -> None:
        """A request to the editor."""
        number = self._channel.send({"type": "request", "command": command, "arguments": arguments})
        self._asked[number] = asyncio.get_running_loop().create_future()
        try:
            response = await self._asked[number]
        finally:
            del self._asked[number]
        if not response.get("success"):
            raise CommandError(f"the editor refused {command}: {response.get('message', 'no reason given')}")

    async def leave_games(self) -> None:
        if self.model:
            self._closing = self._closing or asyncio.create_task(self.model.close())
            await asyncio.shield(self._closing)

    @property
    def has_left_games(self) -> bool:
        return self._closing is not None

    async def close(self) -> None:
        await self.leave_games()
        if self.open_requests:
            await asyncio.wait(self.open_requests, timeout=_GOODBYE_SECONDS)
        self._channel.close()

    def _on_message(self, message: Json | Malformed) -> None:
        if isinstance(message, Malformed):
            self._refuse({}, message.reason)
        elif message.get("type") == "response":
            if (asked := self._asked.get(_number(message, "request_seq"))) and not asked.done():
                asked.set_result(message)
        elif message.get("type") != "request" or not isinstance(message.get("command"), str):
            self._refuse(message, 'a request needs "type": "request", and a command')
        elif not (handler := _HANDLERS.get(message["command"])):
            self._refuse(message, f"Hitstop does not take the request {message['command'][:100]!r}")
        elif len(self.open_requests) >= MAX_OPEN_REQUESTS:
            self._refuse(message, f"{MAX_OPEN_REQUESTS:,} requests are waiting for an answer already")
        else:
            task = asyncio.create_task(self._answer(message, handler))
            self.open_requests[task] = _number(message, "seq")
            task.add_done_callback(self.open_requests.pop)

    async def _answer(self, message: Json, handler: _Handler) -> None:
        self._leaders += handler.leads_events
        try:
            body = await handler.action(self, Arguments(message).part("arguments"))
            # Helix takes even an empty body for an error, where the protocol has none.
            self._respond(message, success=True, **({} if body is None else {"body": body}))
        except asyncio.CancelledError:
            self._refuse(message, "cancelled")
        except Exception as error:
            self._refuse(message, describe(error))
        self._leaders -= handler.leads_events
        if not self._leaders:
            for event in self._held_events:
                self._channel.send(event)
            self._held_events.clear()

    def _refuse(self, message: Json, reason: str) -> None:
        self._respond(message, success=False, message=_LINK.sub("] ", safe_lines(reason)), body={})

    def _respond(self, asked: Json, **result: object) -> None:
        command = asked.get("command") if isinstance(asked.get("command"), str) else ""
        self._channel.send(
            {"type": "response", "request_seq": _number(asked, "seq"), "command": command, **result}
        )


def _number(message: Json, name: str) -> int:
    number = message.get(name)
    return number if type(number) is int else 0
