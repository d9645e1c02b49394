"""What OpenGL drew with in the recorded run. Another driver may round, blend or smooth in another way."""

from ..runtime.limits import explain
from ..world.gate import gate


class Renderers:
    def __init__(self, engine: str) -> None:
        self._note = f"what {engine} drew with"
        self._recorded: list[str] = gate.tape.notes(self._note) if gate.tape else []

    def admits(self, renderer: str) -> bool:
        """Whether its pictures can be compared. A live game's always can, and the recording notes it."""
        if renderer in self._recorded:
            return True
        if gate.is_replay:
            if then := " or ".join(self._recorded):
                explain(f"pictures are not compared: this is {renderer}, not {then}")
            return False
        self._recorded.append(renderer)
        if gate.tape:
            gate.tape.note(self._note, renderer)
        return True
