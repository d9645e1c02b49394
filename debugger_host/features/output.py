"""What a game prints, and what its log breakpoints say."""

from ...protocol.messages.output import BreakpointLogs, Output
from ..model.debugger import Debugger
from ..model.events import Logged, Noticed, Printed
from ..model.game import Game
from ..text import counted


def install(debugger: Debugger) -> None:
    def note_dropped(number: int, noun: str) -> None:
        if number:
            debugger.emit(
                Noticed(f"dropped {counted(number, noun)} that came faster than the link takes them")
            )

    def on_output(game: Game, output: Output) -> None:
        note_dropped(output.dropped, "printed character")
        for stream, text in output.chunks:
            debugger.emit(Printed(game, "stderr" if stream == "stderr" else "stdout", text))

    def on_logs(game: Game, logs: BreakpointLogs) -> None:
        note_dropped(logs.dropped, "breakpoint message")
        for message, file, line, tick in logs.entries:
            debugger.emit(Logged(game, "info", "breakpoint", message, file, line, tick))

    debugger.handle(Output, on_output)
    debugger.handle(BreakpointLogs, on_logs)
