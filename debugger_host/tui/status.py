"""The status line: the game, what it is doing and why, and the keys that apply now."""

from ...protocol.messages.control import StopReason
from ..features.rewind import studied_tick
from ..model.debugger import Debugger
from ..model.game import Game, Phase
from ..model.viewpoint import Viewpoint
from .keys import label
from .lines import Line, as_bar, cut, spread, width_of
from .ui import Ui

Hint = tuple[int, int, str]  # its column, its width, and the key that a click on it presses


def status_line(ui: Ui, width: int) -> tuple[Line, list[Hint]]:
    badge, words, detail = _state(ui)
    left: Line = [("bold", f" {words}"), ("class:dim", detail and f" · {detail}")]
    if ui.message:
        left = [(ui.message[0], " " + ui.message[1])]
    room = width - width_of(badge)
    spare = (
        room - (width_of(left) if ui.message else min(width_of(left), max(room // 3, width_of(left[:1])))) - 1
    )
    shown: list[tuple[str, Line]] = []
    *hints, last = ui.hints()
    for name, hint in [last, *hints]:  # the last one always has a place
        piece = [("class:key", f" {label(name)}"), ("", f" {hint} ")]
        if (spare := spare - width_of(piece)) < 0:
            break
        shown.insert(max(len(shown) - 1, 0), (name, piece))
    right = [fragment for _, piece in shown for fragment in piece]
    if width_of(left) > room - width_of(right) - 1:
        left = left[:1]
    places, x = [], width - width_of(right)
    for name, piece in shown:
        places.append((x, width_of(piece), name))
        x += width_of(piece)
    return cut([*badge, *as_bar(spread(left, right, room), "class:status", room)], width), places


def _state(ui: Ui) -> tuple[Line, str, str]:
    """A badge, the words that must show, and those that may."""
    debugger, game = ui.debugger, ui.debugger.current
    if debugger.is_launching:
        return _badge("idle", "STARTING"), "", ""
    if debugger.search:
        badge = _badge("idle", "SEARCHING")
        if game and game.is_past and ui.last_stop:
            badge = _past_badge(game, f", TICK {ui.last_stop.tick}") + badge
        return badge, ui.progress.partition(";")[0] or debugger.search, ""
    if game and (tick := debugger.state(Viewpoint).tick) is not None:
        present = f"the game {'is' if game.is_live else 'has'} {game.phase.value}"
        if game.is_past:
            present = f"the stop is in the past, at tick {studied_tick(game)}"
        return _badge("rewind", f"◀◀ SNAPSHOT, TICK {tick}"), game.info.name, present
    if ui.ending and ui.ending.game in (game, None) and not (game and game.is_live):
        return _badge("error" if ui.ending.code else "idle", "ENDED"), ui.ending.as_text(), ""
    if not game:
        return _badge("idle", "WAITING"), f"on port {debugger.server.port}", ""
    name = game.info.name + _among_others(debugger)
    if stop := game.callstack:
        badge = _badge("error" if stop.reason is StopReason.ERROR else "stopped", "STOPPED")
        if stop.reason is StopReason.DIVERGED:
            badge = _badge("error", "NOT THE RECORDED RUN")
        elif game.is_past:
            badge = _past_badge(game, f", TICK {stop.tick}") + badge
        why = game.error.type if game.error else stop.reason
        return badge, f"{name} · {why}", f"tick {stop.tick}" if stop.tick else ""
    if game.is_silent:
        return _badge("idle", "SILENT"), name, "busy in native code, suspended or cut off"
    badge = _badge("running" if game.phase is Phase.RUNNING else "idle", game.phase.name)
    return _past_badge(game) * game.is_past + badge, name, ""


def _past_badge(game: Game, more: str = "") -> Line:
    return _badge("rewind", ("PAST" if game.origin else "REPLAY") + more)


def _among_others(debugger: Debugger) -> str:
    games = debugger.live_games
    return f" (game {debugger.current.number})" if debugger.current and len(games) > 1 else ""


def _badge(kind: str, text: str) -> Line:
    return [(f"class:badge-{kind}", f" {text} ")]
