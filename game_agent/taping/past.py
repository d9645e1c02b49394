"""Makes a replay serve its host: for moves through the past, and for questions about it."""

from ...protocol.messages.costs import CountObjects, TimeTick
from ...protocol.messages.past import Renumber
from ..agent import Agent
from ..control.dispatch import On
from ..control.errands import Errands
from ..engines.registry import engines
from ..features.memory.growth import CountingObjects
from ..features.profiling.flame import TimingTick
from ..features.replay.past.alterations import state_of_game
from ..features.replay.past.late_join import LateJoin
from ..features.replay.past.line import Line
from ..features.replay.past.serving import serve_past
from ..features.replay.replayed_run import ReplayedRun
from ..features.watch.questions.serving import serve_questions
from ..runtime.game_modules import GameModules
from .shared import JoinLater


def serve_host(run: ReplayedRun, agent: Agent) -> JoinLater:
    late_join = LateJoin(run, Line(agent.flags.replay_folder) if agent.flags.is_spawned else None)
    parts = agent.hooks, agent.dispatcher, agent.outbox, agent.index, agent.control
    errands = serve_past(run, late_join, *parts, GameModules(agent.project), agent.pacing.run_until)
    _serve_questions(run, agent, errands)
    _serve_studies(agent, errands)
    agent.dispatcher.handle(Renumber, lambda it: setattr(agent.table.binder, "reloads", it.reloads))
    return late_join.begin


def _serve_studies(agent: Agent, errands: Errands) -> None:
    handle, services = agent.dispatcher.handle, engines.services
    handle(TimeTick, lambda it: TimingTick(it, errands, agent.index, agent.control).begin(), On.STOP)
    handle(CountObjects, lambda it: CountingObjects(it, errands, services.game_modules).begin(), On.STOP)
    agent.screen.errands = errands


def _serve_questions(run: ReplayedRun, agent: Agent, errands: Errands) -> None:
    parts = agent.dispatcher, agent.index, agent.table, agent.control, agent.evaluations, agent.watches
    serve_questions(*parts, errands, run.player.turns.thread_waits, state_of_game(GameModules(agent.project)))
