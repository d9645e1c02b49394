"""Tells whether an edit has sent the game another way. A retry takes its checks where the older run did."""

from difflib import SequenceMatcher
from typing import Any

from ....runtime.game_modules import GameModules
from ....runtime.threads import InAgent
from ....world.gate import gate
from ....world.ticks import ticks
from ..checking.checks import TURNS_BETWEEN_SEARCHES, Check, Checks, digest_of_steering
from ..checking.digests import CONSTANTS

_MOST_NAMED = 3
_OTHER_BYTES = 5  # of a check's variables: `random`, the output, and three for all


class RetryChecks(Checks):
    def __init__(self, game_modules: GameModules) -> None:
        super().__init__(game_modules, False, lambda: None)
        self.expected: Check | None = None  # of the tick that is under way
        self._taken: list[tuple[str, int]] = []
        self._have_matched: set[str] = set()
        self._have_fitted: set[tuple[object, ...]] = set()
        self._last_alike = 0
        self._of_state: tuple[int, str] | None = None
        self._of_picture: tuple[int, str] | None = None

    @property
    def departure(self) -> tuple[int, str] | None:
        """The first tick that differed, and how. The picture alone may only have a new look."""
        return self._of_state or self._of_picture

    def judge_unrecorded(self) -> None:
        """Before the arrival changes `random`. The recorded check comes after that."""
        if (then := self.expected) and gate.is_quiet:
            with InAgent():
                if then.turn % TURNS_BETWEEN_SEARCHES == 0:
                    self._digests.look_for_new_fields()
                self._variables(then.turn, then.values)
            self.judge(then._replace(picture=None))

    def judge(self, taken: Any) -> None:
        if not (self.expected and taken) or self._of_state:
            return
        then, now = self.expected, Check(*taken)
        *variables, chance, _ = [(name, digest & 0xFF) for name, digest in self._taken]
        *recorded, recorded_chance, _ = then.variables[:-3]
        names, kept = self._differing(variables, recorded)
        if chance[1] != recorded_chance:
            names.append(chance[0])
        if not names and self._is_collision(then, kept):
            names.append("a variable")
        since = f" (the last good check was at tick {self._last_alike})"
        since *= 0 < self._last_alike < ticks.count - 1
        if names := names[:_MOST_NAMED]:
            self._of_state = ticks.count, f"{', '.join(names)} differ{'s' * (len(names) < 2)}{since}"
        elif not self._of_picture and None not in (then.picture, now.picture) and then.picture != now.picture:
            self._of_picture = ticks.count, f"the picture differs{since}"
        self._last_alike = ticks.count

    def _differing(
        self, variables: list[tuple[str, int]], recorded: list[int]
    ) -> tuple[list[str], list[int]]:
        """Their names, and the places of those that the recorded run had too.

        A recording has no names. If the edit has added or removed some, one counts once it has matched.
        """
        kept = list(range(len(variables)))
        if len(variables) == len(recorded):
            names = [name for (name, now), then in zip(variables, recorded, strict=True) if now != then]
        else:
            alike = SequenceMatcher(None, [digest for _, digest in variables], recorded, autojunk=False)
            places = {it.a + step for it in alike.get_matching_blocks() for step in range(it.size)}
            kept = sorted(places)
            others = [name for place, (name, _) in enumerate(variables) if place not in places]
            is_explained = len(places) == min(len(variables), len(recorded))
            names = [] if is_explained else [name for name in others if name in self._have_matched]
            self._have_matched.update(variables[place][0] for place in places)
        return [name for name in names if not name.endswith(CONSTANTS)], kept  # those show in what they steer

    def _is_collision(self, then: Check, kept: list[int]) -> bool:
        """One difference in 256 leaves a variable's byte the same, but not the digest of them all."""
        if then.steering is None or len(kept) != len(then.variables) - _OTHER_BYTES:
            return False
        *variables, chance, _ = self._taken
        shape = len(variables), *(variables[place][0] for place in kept)
        if digest_of_steering([*(variables[place] for place in kept), chance]) == then.steering:
            self._have_fitted.add(shape)
            return False
        return len(kept) == len(variables) or shape in self._have_fitted  # or a new one passes for an old one

    def _parts_due(self) -> int:
        if not gate.is_catching_up and not self.expected:
            return super()._parts_due()
        if self.expected:
            self._turn = self.expected.turn
        return self.expected.parts if self.expected else 0

    def picture_due(self) -> tuple[int, int] | None:
        self._parts_due()  # which sets the turn
        return super().picture_due()

    def _variables(self, turn: int, values: int) -> list[tuple[str, int]]:
        self._taken = super()._variables(turn, values)
        return self._taken
