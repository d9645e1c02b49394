"""One game's past: its recording, the spawner that starts replays of it, and the replay that is shown."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from ....breakpoints.renumbering import RELOAD_NOTE, Renumbering, from_notes
from ....protocol.errors import LocalError
from ....protocol.messages.base import Message, Reply, Request
from ....protocol.messages.past import UNSURE_NOTE, FindLast, Found, Locate, Spot, StartSpawner, TryDeed
from ....protocol.messages.session import Disconnect, Notice
from ....recording.reader import Recording, open_recording
from ...backends.launch import Process, describe_end, new_launch
from ...backends.replay import Replay
from ...backends.spawner import HiddenAgent, Spawner
from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.events import Doubted
from ...model.game import Game, Phase
from ...model.validation import is_in_range
from ...text import safe_line
from ..recordings import Tape, measure
from ..reload import Reloads
from .renumbering import tell_reloads
from .stock import FOR_A_STEP, Stock

_TAIL_CHARACTERS = 500
_ARRIVING_SECONDS = 0.02  # for which the replay that is needed now has the processor to itself
_MOST_NOTICES = 200
_Reply = TypeVar("_Reply", bound=Reply)


class Pasts:
    def __init__(self) -> None:
        self.of_game: dict[Game, Past] = {}
        self.said: deque[str] = deque(maxlen=_MOST_NOTICES)
        self.on_crash: Callable[[Past, str], object] = lambda past, why: None  # of a replay that is shown


class Past:
    game: Game  # the live one, or under `hitstop replay` the replay itself

    def __init__(self, debugger: Debugger) -> None:
        self.debugger = debugger
        self.shown_replay: HiddenAgent | None = None  # it serves `game.shown`
        self.spawner: Spawner | None = None
        self._process: Process | None = None  # the spawner's, unless the game has started it
        self._stock: Stock | None = None
        self._last_words = ""
        self._located: dict[tuple[Spot, Spot | None], Found] = {}
        self._recording: Recording | None = None  # of a game that cannot tell its length
        self._unsure_deeds: list[tuple[int, int]] = []  # the number and tick of each
        self._tried_deeds: set[tuple[int, int]] = set()

    @staticmethod
    def of(debugger: Debugger, game: Game) -> "Past":
        pasts, game = debugger.state(Pasts).of_game, game.run
        if game not in pasts:
            if game.is_past:
                raise CommandError("that replay has ended; `restart` plays it again")
            pasts[game] = Past(debugger)
            pasts[game].game = game
        return pasts[game]

    async def open_file(self, process: Process) -> None:
        """For `hitstop replay`, whose process is the spawner."""
        assert process.plan.replay
        replay = await self._use_spawner(process.token, process).start(0)
        assert replay
        reloads = from_notes(process.plan.replay.notes.get(RELOAD_NOTE, []))
        await tell_reloads(replay, reloads)
        self.game, self.shown_replay = self.debugger.admit(await replay.backend()), replay
        self.game.state(Reloads).done = reloads
        self._unsure_deeds = _unsure_deeds_in(process.plan.replay.notes)
        self.debugger.state(Pasts).of_game[self.game] = self
        self.debugger.on_notice(process.plan.replay.describe())
        self.tell_news(replay)

    @property
    def reloads(self) -> list[Renumbering]:
        return self.game.state(Reloads).done

    async def ticks(self) -> int:
        """How many the recording has by now. Raises CommandError."""
        if self.game.is_past and self._process and self._process.plan.replay:
            return self._process.plan.replay.ticks
        if why_not := (await Tape.of(self.game)).why_not:
            raise CommandError(f"this run is not recorded, so it has no past: {why_not}")
        if self._stock and not self.game.past:  # the game may have gone on
            self._stock.clear()
        if self.game.is_live and not self.game.is_silent:
            with suppress(CommandError):  # it has ended meanwhile
                size = await measure(self.game)
                self._unsure_deeds = size.unsure_deeds
                return size.ticks
        try:
            if self._recording:
                self._recording.read_on()
            else:
                self._recording = open_recording(self._path())
            self._unsure_deeds = _unsure_deeds_in(self._recording.notes)
            return self._recording.ticks
        except LocalError as error:
            raise CommandError(str(error)) from error

    # Replays.

    async def start(self, tick: int, *, unless_at: int = -1) -> HiddenAgent | None:
        """See `Spawner.start`. It plays what had been recorded at the last call of `ticks`, or more."""
        spawner = await self._started_spawner()
        if self._stock and unless_at < 0 and (replay := await self._stock.take(tick)):
            self.expect_step_back(tick)
            return replay
        if self._stock:
            self._stock.clear_unless_at(tick)
        return await spawner.start(tick, unless_at=unless_at)

    def expect_step_back(self, tick: int) -> None:
        """To a place in the tick after that one."""
        if self._stock:
            self._stock.fill(tick, FOR_A_STEP, after=_ARRIVING_SECONDS)

    async def follow(self) -> None:
        await (await self._started_spawner()).follow(is_growing=not self.game.is_past)

    def end(self, replay: HiddenAgent | None) -> None:
        if replay and self.spawner:
            self.spawner.end(replay)

    async def ask(
        self, tick: int, errand: Request, kind: type[_Reply], first: Iterable[Message] = ()
    ) -> _Reply:
        """Sends a replay on an errand, from that tick's end. `first` is sent before it."""
        replay = await self.start(tick)
        assert replay
        if self._stock and isinstance(errand, FindLast | Locate):  # an arrival in that tick is likely
            self._stock.fill(tick, 1)
        try:
            await tell_reloads(replay, self.reloads)
            for message in first:
                (await replay.backend()).send(message)
            reply = await replay.ask(errand, kind)
        finally:
            self.end(replay)
        if not is_in_range(reply):
            raise CommandError("the replay sent an answer with values out of range")
        return reply

    async def exact(self, spot: Spot, before: Spot | None = None) -> Spot:
        """With its event's number."""
        return (await self.locate(spot, before)).spot or spot

    async def locate(self, spot: Spot, before: Spot | None = None) -> Found:
        """The last is kept, since several questions may be asked at one stop."""
        if spot.clues and (spot, before) not in self._located:
            try:
                found = await self.ask(spot.tick, Locate(spot, before), Found)
            except CommandError:  # the game may be about to crash, and then no like place comes
                found = await self.ask(spot.tick, Locate(spot, before, looks_on=False), Found)
            self._tell_doubt(found)
            self._located = {(spot, before): found}
        return self._located.get((spot, before), Found(spot))

    @property
    def untried_deeds(self) -> list[tuple[int, int]]:
        return [deed for deed in self._unsure_deeds if deed not in self._tried_deeds]

    async def try_deeds(self) -> None:
        """Says, once for each, if a replay may do what the user did in the wrong turn of a loop."""
        for number, tick in self.untried_deeds:
            with suppress(CommandError):  # without the deed, the game may crash
                self._tell_doubt(await self.ask(tick, TryDeed(number), Found))
            self._tried_deeds.add((number, tick))

    def _tell_doubt(self, found: Found) -> None:
        if found.message:
            self.debugger.emit(Doubted(safe_line(found.message)))

    def tell_news(self, replay: HiddenAgent) -> None:
        """Of a replay that is now shown."""
        news, replay.news = replay.news, []
        for message in news:
            if not isinstance(message, Notice) or self.is_unsaid(message.text):
                self.debugger.on_message(self.game.shown.backend.remote, message)

    def is_unsaid(self, notice: str) -> bool:
        """Every replay meets the same limits, and one telling is enough."""
        return notice not in self.debugger.state(Pasts).said

    # Ending.

    def leave(self) -> None:
        """The live game is shown again, as it was left."""
        if self._stock:
            self._stock.clear()
        if shown := self.game.past:
            self.game.past = None
            self.end(self.shown_replay)
            self.shown_replay = None
            self.debugger.dismiss(shown)
            if self.debugger.current is shown:
                self.debugger.choose(self.game)

    async def close(self) -> None:
        self.leave()
        self.debugger.state(Pasts).of_game.pop(self.game, None)
        if self._recording:
            self._recording.close()
            self._recording = None
        spawner, process, self.spawner = self.spawner, self._process, None
        if spawner and not process:
            with suppress(CommandError, TimeoutError):
                backend = await asyncio.wait_for(spawner.backend(), 0.1)
                backend.send(Disconnect("detach"))
                await backend.flush()
        if spawner:
            spawner.lose("the past of that run has been closed")
        if process and process.plan.replay and not self.game.is_past:
            await process.kill()
            process.stop_reading()
            process.plan.replay.close()

    # The spawner.

    async def _started_spawner(self) -> Spawner:
        if self.spawner and (self.game.is_past or not self.spawner.why_gone):
            return self.spawner
        if self.game.is_local:
            return self._start_here()
        if not self.game.is_live:
            raise CommandError(self._gone())
        spawner = self._use_spawner(new_launch(), None)
        try:
            await self.game.tell(StartSpawner(spawner.launch))
        except CommandError as error:
            spawner.lose(str(error))
        return spawner

    def _start_here(self) -> Spawner:
        state, launched = self.game.state(Tape).state, self.game.backend.process
        assert state
        try:
            recording = Replay(self._path(), is_trusted=True, is_growing=True)
        except LocalError as error:
            raise CommandError(str(error)) from error
        self.debugger.after_close.append(recording.close)
        folder = recording.header.cwd if os.path.isdir(recording.header.cwd) else None
        plan = recording.plan(state.python, self.game.info.engine, folder)
        process = Process(
            replace(plan, agent=state.agent, env=(launched.plan.env if launched else {}) | plan.env),
            self._on_output,
            self.debugger.on_notice,
        )
        process.start(self.debugger.server.address, self.debugger.server.port)
        return self._use_spawner(process.token, process)

    def _use_spawner(self, launch: str, process: Process | None) -> Spawner:
        spawner = self.spawner = Spawner(self.debugger.hidden, launch, process)
        self._stock = Stock(spawner)
        self._process, spawner.on_crash = process, self._on_crash
        if process:
            process.ended.add_done_callback(lambda _: self._on_spawner_end(spawner, process))
        else:
            self.debugger.spawn(self._watch_from_afar(spawner))
        return spawner

    def _path(self) -> str:
        tape = self.game.state(Tape)
        if tape.file:
            return tape.file.name
        if not (self.game.is_local and tape.state and os.path.exists(tape.state.path)):
            raise CommandError(self._gone())
        return tape.state.path

    def _gone(self) -> str:
        how = "is silent" if self.game.is_live else f"has {self.game.phase.value}"
        return f"the game {how}, and its recording is out of reach; `record save` keeps one while it lives"

    def _on_output(self, stream: str, text: str) -> None:
        self._last_words = (self._last_words + text)[-_TAIL_CHARACTERS:]

    def _on_spawner_end(self, spawner: Spawner, process: Process) -> None:
        process.drain()
        code, how = describe_end(process.ended.result())
        cause = "".join(f": {safe_line(line)}" for line in self._last_words.strip().splitlines()[-1:])
        self._lose(spawner, f"{how or f'ended with code {code}'}{cause}")

    async def _watch_from_afar(self, spawner: Spawner) -> None:
        await spawner.fall_silent()
        self._lose(spawner, "on the game's machine does not answer; the next command starts another")

    def _lose(self, spawner: Spawner, how: str) -> None:
        spawner.lose(f"the process that starts replays {how}")
        if spawner is self.spawner and self.shown_replay and self.game.past and not self.debugger.search:
            self.leave()
            self.debugger.on_complaint(f"{spawner.why_gone}. You have left the past")

    def _on_crash(self, replay: HiddenAgent) -> None:
        if replay is self.shown_replay and self.game.shown.phase is not Phase.ENDED:
            self.debugger.state(Pasts).on_crash(self, replay.why_gone)


def _unsure_deeds_in(notes: dict[str, list[Any]]) -> list[tuple[int, int]]:
    pairs = (note for note in notes.get(UNSURE_NOTE, ()) if type(note) is list)
    return [(pair[0], pair[1]) for pair in pairs if list(map(type, pair)) == [int, int]]
