"""The replays that a spawner runs ahead of need: the follower, and spares where there is no checkpoint."""

import os
from contextlib import suppress
from time import monotonic

from .fleet import ANY_TICK, Fleet, Job
from .orders import MAY_FORK, SLOW_SECONDS, Do, Exit, Order
from .thinning import memory_of

_SPARES = 3
_REPLAYS_HELD = 3  # by a host: the one that it shows, and those for the next step back
_TICKS_BEFORE = 16  # how far before the place under study a spare waits, so that it serves some steps back
_SETTLING_SECONDS = 0.5  # a search asks for many ticks, and only its last is the place under study
_FIRST_PAUSE_SECONDS = 1.0
_STAYING_SECONDS = 0.1
_MOST_WEIGHINGS = 6  # between two thinnings


class Reserves:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._studied: Job | None = None  # the last that the host has asked for
        self._settles_at = 0.0
        self._following: Order | None = None
        self._follows_at, self._pause = 0.0, _FIRST_PAUSE_SECONDS
        self._scouting: tuple[Order, float] | None = None  # and when
        self._weighings = self._scouted = 0
        fleet.ended.add(self._on_end)

    def follow(self, *, is_growing: bool) -> None:
        if MAY_FORK:
            self._following = Order(Do.FOLLOW if is_growing else Do.READ_THROUGH, ANY_TICK)

    def scout(self, tick: int) -> None:
        """The live game has stopped there. Only once it has stayed does a replay go ahead."""
        if MAY_FORK and self._fleet.checkpoints:
            self._scouting = Order(Do.SCOUT, tick), monotonic() + _STAYING_SECONDS

    def study(self, job: Job) -> None:
        self._studied, self._settles_at, self._scouting = job, monotonic() + _SETTLING_SECONDS, None

    def tend(self) -> bool:
        """One short step. True if there is more to do. In a fork it raises `Forked`."""
        with suppress(OSError):  # the machine has no room for what is only to save time
            self._tend_follower()
            self._tend_scout()
            if self._studied:
                self._tend_spares(self._studied)
        if self._fleet.checkpoints.weigh_one():
            self._weighings += 1
            if self._weighings < _MOST_WEIGHINGS:
                return True
        if self._weighings:
            self._weighings = 0
            self._thin()
        return False

    def _thin(self) -> None:
        fleet, had_some = self._fleet, bool(self._fleet.checkpoints)
        followers = fleet.jobs(Do.FOLLOW, Do.READ_THROUGH)
        others = sum(memory_of(job.process.pid) for job in followers if job.process)
        place = self._studied.order.tick if self._studied else 0
        replays = max(len(fleet.jobs(Do.JOIN, Do.PARK, Do.SCOUT)), _REPLAYS_HELD)
        fleet.checkpoints.thin(place, fleet.ticks_forking, others, replays)
        if had_some and not fleet.checkpoints:  # the game is too large for even one
            self._following = None
            for job in followers:
                fleet.end(job)

    def _tend_follower(self) -> None:
        order = self._following
        if order and monotonic() > self._follows_at and not self._fleet.jobs(Do(order.do)):
            self._follows_at = monotonic() + self._pause
            self._fleet.start(order)

    def _tend_scout(self) -> None:
        if self._scouting and monotonic() > self._scouting[1] and not self._fleet.jobs(Do.SCOUT):
            (order, _), self._scouting = self._scouting, None
            if self._following and order.tick != self._scouted:
                self._scouted = order.tick
                self._fleet.start(order)

    def _on_end(self, job: Job, returncode: int) -> None:
        if job.order.do == Do.PARK:  # the next would fail too
            self._studied = None
        elif job.order is self._following and returncode == Exit.DONE:
            self._following = None
        elif job.order is self._following:  # it may have come to what the live game had only half written
            self._follows_at, self._pause = monotonic() + self._pause, self._pause * 2

    def _tend_spares(self, studied: Job) -> None:
        fleet, place = self._fleet, studied.order.tick
        if not place or studied.seconds < SLOW_SECONDS:
            return
        parking = Order(Do.PARK, max(place - _TICKS_BEFORE, 0))
        under_way = [job for job in fleet.jobs(Do.JOIN) if not job.has_arrived]
        if not under_way and monotonic() > self._settles_at:
            for spare in fleet.jobs(Do.PARK):
                if spare.order.tick >= place:
                    fleet.end(spare)
                elif spare.process and spare.order.tick < parking.tick - _TICKS_BEFORE:
                    fleet.redirect(spare, parking)
        spares = fleet.jobs(Do.PARK)
        busy = len(under_way) + sum(not spare.has_arrived for spare in spares)
        if len(spares) < _SPARES and busy < (os.cpu_count() or 1):
            fleet.start(parking)
