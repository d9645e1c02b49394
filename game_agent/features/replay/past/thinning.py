"""The checkpoints that a spawner keeps: dense near the place under study and the present, even elsewhere."""

from bisect import bisect_right, insort
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from operator import attrgetter

from .processes import Process

MOST_BYTES = 472 << 20  # the rest of 512 MB is for the spawner, and for what has not been weighed again yet
_MOST_CHECKPOINTS = 150
_NEAR_SHARE = 40  # of the run: about the gap that is wanted far from a focus
_WIDENING, _SMALLEST_GAP = 3, 4  # near one, it grows with the distance
_PRESENT_BLUR = 32  # ticks. The last checkpoint serves a first step back, and then that is the place.
_WEIGHINGS = 4  # for each new checkpoint. One takes a millisecond or two.
_tick_of = attrgetter("tick")


class Checkpoint:
    def __init__(self, process: Process, tick: int, stored: int) -> None:
        self.process, self.tick, self.stored = process, tick, stored
        self.weight = self.weighed_at = 0


def memory_of(pid: int) -> int:
    """Its share of what it has in common with others, and all that it has alone."""
    with suppress(OSError), open(f"/proc/{pid}/smaps_rollup", "rb") as file:
        return sum(int(line.split()[1]) << 10 for line in file if line.startswith((b"Pss:", b"SwapPss:")))
    return 0


def least_missed(ticks: Sequence[int], place: int, needed: Collection[int] = ()) -> int | None:
    """Among sorted ticks: the one whose loss leaves the smallest gap for how far it is from a focus."""
    near = ticks[-1] / _NEAR_SHARE

    def loss(index: int) -> float:
        if not 0 < index < len(ticks) - 1:
            return float("inf")
        before, tick, after = ticks[index - 1 : index + 2]
        from_place = tick - place if tick > place else max(place - after, 0)
        distance = min(from_place, ticks[-1] - after + _PRESENT_BLUR)
        return (after - before) / min(_WIDENING * (distance + _SMALLEST_GAP), near + 1)

    spare = [index for index, tick in enumerate(ticks) if tick not in needed]
    return ticks[min(spare, key=loss)] if spare else None


class Checkpoints:
    def __init__(self) -> None:
        self._all: list[Checkpoint] = []  # by tick
        self._weighings_due = 0
        self._is_full = False
        self._clock = count(1)

    def __len__(self) -> int:
        return len(self._all)

    @property
    def even_gap(self) -> int:
        """0 for as long as there is room."""
        return self._all[-1].tick // len(self._all) if self._is_full and self._all else 0

    def nearest(self, tick: int) -> Checkpoint | None:
        """At that tick or before it."""
        index = bisect_right(self._all, tick, key=_tick_of)
        return self._all[index - 1] if index else None

    def add(self, checkpoint: Checkpoint) -> None:
        if (twin := self.nearest(checkpoint.tick)) and twin.tick == checkpoint.tick:
            checkpoint.process.kill()
            return
        # It still shares all with the replay that it came from, so its own weight would be too low.
        checkpoint.weight = sum(each.weight for each in self._all) // max(len(self._all), 1)
        insort(self._all, checkpoint, key=_tick_of)
        self.weigh_soon(_WEIGHINGS)

    def drop(self, process: Process) -> None:
        process.kill()
        self._all = [each for each in self._all if each.process is not process]

    def drop_all(self) -> None:
        while self._all:
            self._all.pop().process.kill()

    def weigh_soon(self, how_many: int = 1) -> None:
        """When a process comes or goes, the shares of the others change."""
        self._weighings_due = min(self._weighings_due + how_many, len(self._all))

    def weigh_one(self) -> bool:
        """False if none is due."""
        if not (self._weighings_due and self._all):
            return False
        self._weighings_due -= 1
        oldest = min(self._all, key=attrgetter("weighed_at"))
        weight = memory_of(oldest.process.pid) + oldest.stored
        oldest.weight = weight if oldest.weighed_at else max(weight, oldest.weight)
        oldest.weighed_at = next(self._clock)
        return True

    def _is_over_budget(self, follower: int, replays: int) -> bool:
        """A replay weighs about as much as a checkpoint. The last few do not make room for those."""
        weights = [each.weight for each in self._all]
        reserved = replays * max(weights) if len(weights) > replays else 0
        return len(weights) > _MOST_CHECKPOINTS or sum(weights) + follower + reserved > MOST_BYTES

    def thin(self, place: int, needed: Collection[int], follower: int, replays: int) -> None:
        """`needed` are the ticks of those that are forking. `follower` is in bytes, and `replays` a count."""
        while self._all and self._is_over_budget(follower, replays):
            tick = least_missed([each.tick for each in self._all], place, needed)
            if tick is None or not (checkpoint := self.nearest(tick)):
                return
            self._is_full = True
            self.drop(checkpoint.process)
