"""A spawner's running replays. Each sets out from the nearest checkpoint or spare, or else from the start."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from time import monotonic

from ....runtime.hooks import Hook
from .orders import Do, Exit, News, Order, Report
from .processes import Process, Processes
from .thinning import Checkpoint, Checkpoints

_BIRTH_SECONDS = 3.0  # a checkpoint that takes longer to fork is taken to hang
_MOST_CHECKPOINTS_TRIED = 2
ANY_TICK = sys.maxsize


class Job:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.name = ""
        self.process: Process | None = None  # None while its checkpoint forks
        self.source: Checkpoint | None = None
        self.deadline = 0.0  # for that fork
        self.checkpoints_tried = 0
        self.has_waited = False  # as a checkpoint or a spare, so a new replay might not fail where it does
        self.has_arrived = False
        self.tick = 0  # as far as is known
        self.seconds = 0.0  # that it would take to replace


class Fleet:
    def __init__(self, processes: Processes) -> None:
        self.ended: Hook[[Job, int]] = Hook()  # by itself, with the return code
        self.progressed: Hook[[Job]] = Hook()
        self.checkpoints = Checkpoints()
        self._processes = processes
        self._jobs: dict[str, Job] = {}  # by name
        self._names = map(str, count())
        self._checked_to = 0  # the farthest tick at which a replay has joined or left a checkpoint

    def jobs(self, *kinds: Do) -> list[Job]:
        return [job for job in self._jobs.values() if job.order.do in kinds]

    @property
    def ticks_forking(self) -> set[int]:
        return {job.source.tick for job in self._births() if job.source}

    def start_for(self, tick: int) -> int:
        """The tick from which a replay to that one would set out."""
        checkpoint, spare = self.checkpoints.nearest(tick), self._spare_for(tick, lambda it: it.has_arrived)
        return max(checkpoint.tick if checkpoint else 0, spare.order.tick if spare else 0)

    def start(self, order: Order) -> Job:
        """Raises OSError, and in a fork `Forked`."""
        checkpoint = self.checkpoints.nearest(order.tick)
        least = checkpoint.tick + 1 if checkpoint else 0
        if order.do == Do.JOIN and (spare := self._spare_for(order.tick, lambda it: it.order.tick >= least)):
            self.redirect(spare, order)
            return spare
        self._set_out(job := Job(order))
        return job

    def redirect(self, spare: Job, order: Order) -> None:
        """It takes the order when it has come to the tick of its last."""
        assert spare.process
        spare.order, spare.has_arrived, spare.has_waited = order, False, True
        spare.process.tell(order._replace(checked_to=self._checked_to))

    def end(self, job: Job) -> None:
        if self._jobs.pop(job.name, None) and job.process:
            job.process.kill()

    def poll(self) -> None:
        self._processes.reap()
        for job in self.jobs(Do.JOIN):
            if (
                job.process
                and (progress := self._processes.progress_of(job.name))
                and progress[0] != job.tick
            ):
                job.tick, job.seconds = progress[0], job.seconds if job.has_arrived else progress[1]
                self.progressed(job)
        for job in list(self._births()):
            if job.source and monotonic() > job.deadline:
                self.checkpoints.drop(job.source.process)
                self._try_again(job, 1)

    def on_report(self, report: Report) -> None:
        job = self._jobs.get(report.name)
        if report.news in (News.CHECKPOINT, News.JOINING):
            self._checked_to = max(self._checked_to, report.tick)
        if report.news == News.ENDED:
            self._on_end(report.pid, report.returncode)
        elif report.news in (News.CHECKPOINT, News.BORN):
            with suppress(OSError):  # a job that waits for it runs out of time
                self._on_fork(report, job, self._processes.adopt(report.name, report.pid))
        elif job:
            job.seconds = report.seconds
            if job.order.do == Do.JOIN:
                job.has_arrived |= report.news == News.JOINING
            else:  # a spare may have been sent on meanwhile
                job.has_arrived = report.news == News.PARKED and report.tick == job.order.tick

    def _births(self) -> Iterator[Job]:
        return (job for job in self._jobs.values() if not job.process)

    def _spare_for(self, tick: int, fits: Callable[[Job], bool]) -> Job | None:
        spares = [it for it in self.jobs(Do.PARK) if it.process and it.order.tick <= tick and fits(it)]
        return max(spares, key=lambda it: (it.has_arrived, it.order.tick, -int(it.name)), default=None)

    def _set_out(self, job: Job) -> None:
        may_fork = job.checkpoints_tried < _MOST_CHECKPOINTS_TRIED
        job.name, job.process = next(self._names), None
        job.source = self.checkpoints.nearest(job.order.tick) if may_fork else None
        job.has_waited = bool(job.source)
        if job.source:
            job.checkpoints_tried += 1
            job.deadline = monotonic() + _BIRTH_SECONDS
            job.source.process.tell(Order(Do.FORK, name=job.name))
        else:
            job.process = self._processes.start(job.name)
            job.process.tell(job.order._replace(checked_to=self._checked_to))
        self._jobs[job.name] = job

    def _on_fork(self, report: Report, job: Job | None, process: Process) -> None:
        if report.news == News.CHECKPOINT:
            self.checkpoints.add(Checkpoint(process, report.tick, report.stored))
        elif job:
            job.process = process
            is_waited_for = job.order.do in (Do.JOIN, Do.SCOUT)
            gap = self.checkpoints.even_gap if is_waited_for else 0
            process.tell(job.order._replace(least_gap=gap, checked_to=self._checked_to))
        else:  # it was called off
            process.kill()

    def _on_end(self, pid: int, returncode: int) -> None:
        if not (process := self._processes.forget(pid)):
            return
        self.checkpoints.drop(process)
        self.checkpoints.weigh_soon()
        for waiting in list(self._births()):
            if waiting.source and waiting.source.process is process:
                self._try_again(waiting, returncode)
        if not (job := self._jobs.get(process.name)):
            return
        if returncode == Exit.OUTDATED and not job.has_arrived:
            self.checkpoints.drop_all()
            self._checked_to = 0
        if job.order.do == Do.JOIN and job.has_waited and not job.has_arrived:
            job.checkpoints_tried = _MOST_CHECKPOINTS_TRIED
            self._checked_to = 0  # it may have departed, and the next is to find the very tick
            self._try_again(job, returncode)
        else:
            self.end(job)
            self.ended(job, returncode)

    def _try_again(self, job: Job, returncode: int) -> None:
        self.end(job)
        try:
            self._set_out(job)
        except OSError:
            self.ended(job, returncode)
