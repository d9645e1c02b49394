"""The keys that go back in time. A capital letter does backward what the small one does forward."""

from ..features.recordings import has_past
from ..model.game import Phase
from .keys import key
from .ui import Ui


class PastKeys:
    def __init__(self, ui: Ui) -> None:
        self._ui, self._debugger = ui, ui.debugger

    def _can_go_back(self) -> bool:
        game = self._debugger.current
        return bool(game and game.phase in (Phase.STOPPED, Phase.ENDED) and has_past(game))

    def _is_in_past(self) -> bool:
        return bool((game := self._debugger.current) and game.is_past and game.callstack)

    def _has_present(self) -> bool:
        return bool((game := self._debugger.current) and game.origin)

    @key("N", "f7", hint="back", when=_can_go_back)
    def reverse_next(self) -> None:
        """Back to the statement before, in this call"""
        self._ui.run("reverse-next")

    @key("L", "f12", hint="present", when=_has_present)
    def present(self) -> None:
        """Leave the past, for the live game"""
        self._ui.run("present")

    @key("T", "f3", hint="tick back", when=_can_go_back)
    def tick_back(self) -> None:
        """Back one game frame"""
        self._ui.run("tick -1")

    @key("A", "s-f12", hint="retry", when=_is_in_past)
    def retry(self) -> None:
        """Retry: play again from here, with today's code"""
        self._ui.give("retry")

    @key("S", "f8", hint="step back", when=_is_in_past)
    def reverse_step(self) -> None:
        """Back to the statement that ran last, in any call"""
        self._ui.run("reverse-step")

    @key("F", "s-f8", hint="to the call", when=_is_in_past)
    def reverse_finish(self) -> None:
        """Back to the statement that made this call"""
        self._ui.run("reverse-finish")

    @key("C", "s-f7", hint="run back", when=_is_in_past)
    def reverse_continue(self) -> None:
        """Back to the last breakpoint, watch or caught error"""
        self._ui.run("reverse-continue")
