"""What the player types or chooses in a widget. Tk's own bindings do that, so no call of the game's shows it.

The fields are read as Tk begins to serve events, and again as the game goes on. What differs is the player's.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...kit import as_game, explain, gate, nothing, safely
from ..interpreters import Call, Interpreter, head_of, interpreters, words_of

RECORDED = "Tk's fields"  # the name of a note, and of a callback
_CLASSIC = "entry spinbox text listbox scale checkbutton radiobutton"
_THEMED = "entry spinbox combobox treeview notebook scale checkbutton radiobutton"
_MAKERS = frozenset([*_CLASSIC.split(), *(f"ttk::{name}" for name in _THEMED.split())])
_FOCUS = "focus"  # which goes as one more field
_STATE = """
    if {$it eq "focus"} {return [list focus [focus]]}
    if {![string match ::* $it] && [string match *button [winfo class $it]]} {set it ::[$it cget -variable]}
    if {[string match ::* $it]} {
        foreach trace [trace info variable $it] {if {"read" in [lindex $trace 0]} {return unknown}}
        return [list variable [set $it] $it]
    }
    switch -glob [winfo class $it] {
        *Entry - *Spinbox - TCombobox {
            if {[catch {$it cget -show} mask] || $mask eq "" || [$it get] eq ""} {
                list line [$it get] [$it index insert]
            } else {list unknown "" [$it index end]}
        }
        Text {
            if {[$it compare "1.0 + 20000 chars" == end]} {
                list text [$it get 1.0 end-1c] [$it index insert]
            } else {list unknown "" [expr {[$it cget -state] eq "normal" ? [$it index insert] : 0}]}
        }
        Listbox {list rows [$it curselection] 0}
        Treeview {list items [$it selection] 0}
        TNotebook {list tab [$it select] 0}
        *Scale {list number [$it get] 0}
    }
"""
_READ = """
    lmap it $fields {
        if {[catch {apply $read $it} found]} {
            set found [expr {[string match ::* $it] || [winfo exists $it] ? "unset" : "gone"}]
        }
        string cat $found " " ;# as text, and not as a list
    }
"""
_WRITE = """
    lassign $found kind value more
    switch $kind {
        variable {set $more $value}
        line {
            set state [$it cget -state]
            if {$state ne "normal"} {$it configure -state normal}
            if {[$it get] ne $value} {$it delete 0 end; $it insert 0 $value}
            $it icursor $more
            if {$state ne "normal"} {$it configure -state $state}
        }
        text {
            # Only what differs is replaced, so that the rest keeps its tags.
            set old [$it get 1.0 end-1c]
            set most [expr {min([string length $old], [string length $value])}]
            set head [set tail 0]
            while {$head < $most && [string index $old $head] eq [string index $value $head]} {incr head}
            while {$head + $tail < $most} {
                if {[string index $old end-$tail] ne [string index $value end-$tail]} break
                incr tail
            }
            $it replace "1.0 + $head any chars" "end - 1 chars - $tail any chars" \\
                [string range $value $head end-$tail]
            $it mark set insert $more
        }
        rows {$it selection clear 0 end; foreach row $value {$it selection set $row}}
        items {$it selection set $value}
        tab {$it select $value}
        number {$it set $value}
        default {error $kind}
    }
    list done
"""
_LOST = (
    "the retry lacks what the player may have put in Tk's {}: today's code has no such widget, or it is a "
    "password, a text of over 20,000 characters, or one that cannot be read without calling the game"
)
_LOST_FOCUS = "the player had put the focus on Tk's {}, which the retry lacks"

Changes = list[Any]  # for each field that has changed: its interpreter's number, its name and its state


class Fields:
    def __init__(self, postponed: dict[object, Callable[[], object]]) -> None:
        self._postponed = postponed
        self._states: dict[Interpreter, dict[str, str]] = defaultdict(lambda: {_FOCUS: "focus . "})
        self._is_serving = self._has_text = False
        gate.callbacks[RECORDED] = self.put_back

    def __bool__(self) -> bool:
        return bool(self._states)

    def follow(self, tk: Any, args: tuple[Any, ...]) -> None:
        """A call of the game's. A field is a widget, or the variable of a menu's entry."""
        (first, second), words = head_of(args), words_of(args)
        if first in _MAKERS:
            self._add(tk, second)
        elif first == "trace" and second in ("add", "variable") and gate.is_catching_up:
            if any(word in ("r", "read", ("read",)) for word in words[3:]):
                explain(_LOST.format(f"variable {words[3 if second == 'add' else 2]}"))
        elif second in ("add", "insert") and first.startswith("."):
            for at, word in enumerate(words[:-1]):
                if type(word) is str and word == "-variable":
                    self._add(tk, f"::{words[at + 1]}")

    def _add(self, tk: Any, name: str) -> None:
        if not self._states and gate.tape:
            gate.tape.note(RECORDED, "")
        self._states[interpreters.of(tk)][name] = ""

    def leave_out(self, interpreter: Interpreter, name: str) -> None:
        """The game has made a command of that name. If it is in place of a widget's, we must not call it."""
        if self._states.get(interpreter, {}).pop(name, None) is not None and gate.is_catching_up:
            explain(_LOST.format(name))

    def read(self) -> Changes:
        """What has changed since the last time."""
        changes = []
        for interpreter, states in list(self._states.items()):
            names = tuple(states) if interpreter.is_here else ()
            found = interpreter.run(_READ, fields=names, read=("it", _STATE)) if names else None
            for name, state in zip(names, interpreter.words(found), strict=False):
                if state == "gone ":
                    del states[name]
                elif state not in (states[name], "focus {} "):  # which another program has
                    if states[name]:
                        changes.append([interpreter.number, name, state])
                    states[name] = state
        return changes

    def of_player(self) -> Changes:
        """For the recording, once Tk has served events."""
        changes = safely(self.read) or []
        if not self._has_text and gate.tape and any(it[2].startswith(("line", "text")) for it in changes):
            self._has_text = True
            gate.tape.note("holds", "typed text")
        return changes

    @contextmanager
    def around_handler(self, is_turn: bool) -> Iterator[Changes]:
        """It gives what the player has done before. One that a call of the game's sets off has nothing."""
        was_serving, self._is_serving = self._is_serving, False
        is_between_events = (is_turn or was_serving) and not gate.is_catching_up
        try:
            yield self.of_player() if is_between_events else []
        finally:
            self._is_serving = was_serving
            if is_between_events:
                safely(self.read)

    def serve_events(self, serve: Call, /, *args: Any) -> Any:
        """Around a call of the game's in which Tk does that."""
        if not (self._states and gate.is_in_door):
            return as_game(serve, *args)
        safely(self.read)
        was_serving, self._is_serving = self._is_serving, True
        try:
            result = as_game(serve, *args)
        finally:
            self._is_serving = was_serving
        if changes := self.of_player():
            gate.call_back(RECORDED, changes, nothing)
        return result

    def put_back(self, changes: Changes) -> None:
        """On a retry's way."""
        if not (changes and gate.is_catching_up):
            return
        here = {each.number: each for each in interpreters.with_windows()}
        for number, name, state in changes:
            if number in here and name == _FOCUS:  # in the place of the game's own last `focus`
                self._postponed[number, _FOCUS] = partial(_focus, here[number], here[number].words(state)[1])
            elif not (number in here and here[number].run(_WRITE, it=name, found=state)):
                explain(_LOST.format(name))


def _focus(interpreter: Interpreter, widget: str) -> None:
    if interpreter.ask("focus", widget) is None:
        explain(_LOST_FOCUS.format(widget))
