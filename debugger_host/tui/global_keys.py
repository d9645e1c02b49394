"""The keys that belong to no pane."""

from functools import partial

from ..model.game import Phase
from .keys import Key, key, label
from .lines import Line
from .overlays import Choice
from .ui import Ui

_STEPPING_KEYS = 6  # the first keys below are for stepping; the help lists the panes' shared keys next


class GlobalKeys:
    def __init__(self, ui: Ui) -> None:
        self._ui, self._debugger = ui, ui.debugger

    def _is(self, phase: Phase) -> bool:
        return bool(self._debugger.current and self._debugger.current.phase is phase)

    def _is_stopped(self) -> bool:
        return self._is(Phase.STOPPED)

    def _is_over(self) -> bool:
        return bool(self._debugger.process and self._debugger.process.ended.done())

    @key("c", "f5", hint="continue", when=_is_stopped)
    def resume(self) -> None:
        """Continue"""
        self._ui.run("continue")

    @key("n", "f10", hint="next", when=_is_stopped)
    def step_over(self) -> None:
        """Next: step over calls"""
        self._ui.run("next")

    @key("s", "f11", hint="step", when=_is_stopped)
    def step_in(self) -> None:
        """Step into calls"""
        self._ui.run("step")

    @key("f", "s-f11", hint="finish", when=_is_stopped)
    def step_out(self) -> None:
        """Finish: run until this call returns"""
        self._ui.run("finish")

    @key("f6", hint="pause", when=lambda self: self._is(Phase.RUNNING))
    def pause(self) -> None:
        """Pause"""
        self._ui.run("pause")

    @key("c-c")
    def interrupt(self) -> None:
        """Cancel a search or an evaluation, or pause, or clear the prompt"""
        ui = self._ui
        if ui.runner.cancel_all():
            return
        if self._is(Phase.RUNNING):
            self.pause()
        elif ui.prompt.command.text:
            ui.prompt.command.reset()
        else:
            ui.say("to leave, type quit or press Ctrl-D")

    @key("u")
    def up(self) -> None:
        """Choose the caller's frame"""
        self._ui.run("up")

    @key("d")
    def down(self) -> None:
        """Choose the frame that this one called"""
        self._ui.run("down")

    @key("R", "s-f5", hint="restart", when=_is_over)
    def restart(self) -> None:
        """Run the game again"""
        self._ui.run("restart")

    @key("f4", hint="games", when=lambda self: len(self._debugger.live_games) > 1)
    def games(self) -> None:
        """Choose among the games"""

        async def choices() -> list[Choice]:
            return [
                Choice(
                    f"{game.number} {game.info.name}", game.phase.value, partial(self._debugger.choose, game)
                )
                for game in self._debugger.games
            ]

        self._ui.choose("Game", choices)

    @key(":")
    def to_prompt(self) -> None:
        """Go to the prompt"""
        self._ui.layout.focus = None

    @key("p")
    def start_print(self) -> None:
        """Print an expression"""
        self.to_prompt()
        self._ui.prompt.start("print ")

    @key("!")
    def start_statement(self) -> None:
        """Run a statement"""
        self.to_prompt()
        self._ui.prompt.start("!")

    @key("tab")
    def next_pane(self) -> None:
        """Go to the next pane; a digit goes to the pane that bears it"""
        self._ui.layout.cycle(1)

    @key("s-tab")
    def previous_pane(self) -> None:
        self._ui.layout.cycle(-1)

    @key("escape")
    def back(self) -> None:
        """Bring all panes back, or go between source and prompt"""
        layout = self._ui.layout
        if layout.is_zoomed:
            layout.is_zoomed = False
        elif layout.focus is layout.slots[0].pane:
            layout.focus = None
        else:
            layout.focus = layout.slots[0].pane

    @key("z", "f2", hint="all panes", when=lambda self: self._ui.layout.is_zoomed)
    def zoom(self) -> None:
        """Let this pane fill the screen, or give the screen back"""
        self._ui.layout.is_zoomed = not self._ui.layout.is_zoomed
        self._ui.layout.arrange()

    @key("q", hint="quit", when=lambda self: not self._debugger.live_games)
    def quit(self) -> None:
        """Quit"""
        if any(game.was_launched for game in self._debugger.live_games):
            self._ui.ask("Enter ends the game and quits", lambda _: self._ui.run("quit"))
        else:
            self._ui.run("quit")

    @key("?", "f1")
    def help(self) -> None:
        """This list; `help` at the prompt lists the commands"""
        ui = self._ui
        shared = [each for pane in ui.layout.panes for each in pane.keys if each.everywhere]
        stepping, others = ui.global_keys[:_STEPPING_KEYS], ui.global_keys[_STEPPING_KEYS:]
        groups = [("Everywhere (at the prompt, only the F and Ctrl keys)", [*stepping, *shared, *others])]
        groups.append(("Going back in time, from everywhere", ui.past_keys))
        for pane in ui.layout.panes:
            own = [each for each in pane.keys if not each.everywhere]
            groups.insert(
                0 if pane is ui.layout.focus else len(groups), (f"{ui.layout.digit(pane)} {pane.title}", own)
            )
        ui.show_sheet("Keys", [line for title, keys in groups for line in _section(title, keys)][:-1])


def _section(title: str, keys: list[Key]) -> list[Line]:
    rows = [
        [("class:key", f"  {'  '.join(map(label, each.names)):<15} "), ("", each.help.rstrip("."))]
        for each in keys
        if each.help
    ]
    return [[("bold", title)], *rows, []] if rows else []
