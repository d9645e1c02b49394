"""Tells a host about the live game's recording, and hands it over in pieces."""

import sys

from ....protocol.errors import LocalError
from ....protocol.messages.base import Reply
from ....protocol.messages.recording import (
    PIECE_BYTES,
    FlushRecording,
    ReadRecording,
    RecordingPiece,
    RecordingSize,
    RecordingState,
)
from ...control.control import Control
from ...control.dispatch import Dispatcher, Later
from ...runtime import forks
from ...runtime.hooks import Hook, Hooks
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.project import AGENT_SCRIPT
from .recorded_run import RecordedRun
from .recorder import ASKED_NOTE


class RecordingRequests:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        outbox: Outbox,
        control: Control,
        run: RecordedRun | None,
        why_not: str = "",
    ) -> None:
        self.flushing_at_a_stop: Hook[[]] = Hook()  # on the thread that serves it
        self.unsure_deeds: list[tuple[int, int]] = []
        self._dispatcher, self._control = dispatcher, control
        self._outbox, self._run, self._why_not = outbox, run, why_not
        self._is_child = False
        hooks.host_joined.add(lambda _: self._tell())
        Patcher(until=hooks.detached).listen(forks.repair, self._leave_to_parent)
        dispatcher.handle(FlushRecording, self._on_flush)
        dispatcher.handle(ReadRecording, self._read)
        if run:
            run.ended_early.add(self._tell)

    def _leave_to_parent(self) -> None:
        self._run, self._is_child = None, True

    def _tell(self) -> None:
        if run := self._run:
            file = run.file
            self._outbox.send(
                RecordingState(file.path, file.is_kept, run.why_ended, sys.executable, AGENT_SCRIPT)
            )
        elif not self._is_child:
            self._outbox.send(RecordingState(why=self._why_not))

    def _recorded_run(self) -> RecordedRun:
        if not self._run:
            raise LocalError("this run is not recorded")
        return self._run

    def _on_flush(self, request: FlushRecording) -> Reply:
        def at_the_stop() -> None:
            self.flushing_at_a_stop()
            self._dispatcher.reply(request, self._flush(run))

        run = self._recorded_run()
        if not self._dispatcher.is_answering_at_stop and self._control.submit(at_the_stop, False):
            return Later()
        return self._flush(run)

    def _flush(self, run: RecordedRun) -> RecordingSize:
        ticks, unsure = run.ticks, list(self.unsure_deeds)
        run.recorder.note(ASKED_NOTE, ticks)
        run.recorder.flush()
        return RecordingSize(run.recorder.writer.size, ticks, unsure)

    def _read(self, request: ReadRecording) -> RecordingPiece:
        return RecordingPiece(self._recorded_run().file.read(request.start, PIECE_BYTES))
