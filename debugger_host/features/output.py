"""What a game prints, and what its log breakpoints say."""

from io import IncrementalNewlineDecoder

from ...protocol.messages.output import BreakpointLogs, Output
from ...protocol.messages.session import Disconnect
from ..model.debugger import Debugger
from ..model.events import Logged, Noticed, Printed
from ..model.game import Game
from ..text import counted


class _LineEnds:
    """Holds a last CR back, since its LF may come in the next message."""

    def __init__(self) -> None:
        self.of = {stream: IncrementalNewlineDecoder(None, False) for stream in ("stdout", "stderr")}


def install(debugger: Debugger) -> None:
    def note_dropped(number: int, noun: str) -> None:
        if number:
            debugger.emit(
                Noticed(f"dropped {counted(number, noun)} that came faster than the link takes them")
            )

    def on_output(game: Game, output: Output) -> None:
        note_dropped(output.dropped, "printed character")
        for stream, text in output.chunks:
            show(game, "stderr" if stream == "stderr" else "stdout", text)

    def show(game: Game, stream: str, text: str) -> None:
        if text := game.state(_LineEnds).of[stream].decode(text, final=not game.is_live):
            debugger.emit(Printed(game, stream, text))

    def on_goodbye(game: Game, _: Disconnect) -> None:
        for stream in game.state(_LineEnds).of:
            show(game, stream, "")

    def on_logs(game: Game, logs: BreakpointLogs) -> None:
        note_dropped(logs.dropped, "breakpoint message")
        for message, file, line, tick in logs.entries:
            debugger.emit(Logged(game, "info", "breakpoint", message, file, line, tick))

    debugger.handle(Output, on_output)
    debugger.handle(BreakpointLogs, on_logs)
    debugger.handle(Disconnect, on_goodbye)
