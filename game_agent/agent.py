"""The wiring: makes the agent's parts, and gives each what it needs."""

from ..protocol.messages.ticks import ENTITY_FUNCTION
from .breakpoints.table import BreakpointTable
from .breakpoints.time_limit import TimeLimit
from .control.commands import Commands
from .control.control import Control
from .control.decider import StopDecider
from .control.dispatch import Dispatcher
from .control.evaluations import Evaluations
from .engines.registry import engines
from .features.breakpoint_requests import BreakpointRequests, send_log_points
from .features.children.running import tell_of_running_family
from .features.console_input import tell_of_console_input
from .features.displays import Displays
from .features.entities.lookup import find_entity, group_roots
from .features.entities.requests import Entities
from .features.entities.screen import Screen
from .features.errors.uncaught import stop_on_errors
from .features.limits import tell_limits
from .features.logs.feature import send_logs
from .features.memory.holders import serve_holders
from .features.output import OutputTee
from .features.overlay.pictures import Pictures
from .features.overlay.sender import HudSender
from .features.pacing.calendar import Calendar
from .features.pacing.early_clocks import tell_of_early_clocks
from .features.pacing.freezer import Freezer
from .features.pacing.keys import Keys
from .features.pacing.late_children import serve_late_children
from .features.pacing.native_waits import NativeWaits
from .features.pacing.pacing import Pacing
from .features.pacing.peers import PeerNotice
from .features.pacing.stalls import StallNotice
from .features.pacing.true_clocks import TrueClocks
from .features.pacing.window_changes import record_window_changes
from .features.profiling.overruns import Overruns
from .features.profiling.profiler import Profiler
from .features.profiling.timing import TickTimer
from .features.reload.requests import serve_reloads
from .features.sources import serve_sources
from .features.tasks import serve_tasks
from .features.tick_conditions import TickConditions
from .features.tick_settings import share_tick_settings
from .features.values import Values
from .features.watch.watches import Watches
from .inspection.evaluate import shared_names
from .runtime import forks
from .runtime.flags import Flags
from .runtime.game_modules import GameModules
from .runtime.hooks import Hooks
from .runtime.link import GameLink
from .runtime.outbox import Outbox
from .runtime.patcher import Patcher
from .runtime.private_imports import forget_lent_names
from .runtime.project import Project
from .runtime.settings import settings
from .tracing.choice import choose_tracer
from .tracing.code_index import CodeIndex
from .world.game_time import use_game_time


class Agent:
    """All that it takes to stop a game. `add_features` adds the rest."""

    def __init__(self, flags: Flags, project: Project, key: str) -> None:
        self.flags, self.project = flags, project
        self.tracer = tracer = choose_tracer(flags.engine)
        self.hooks = hooks = Hooks()
        self.link = GameLink(flags.hostname, flags.port, key)
        self.outbox = outbox = Outbox(self.link)
        self.index = index = CodeIndex(project)
        patcher = Patcher(until=hooks.detached)
        self.table = table = BreakpointTable(project, index, tracer, outbox, patcher)
        self.control = control = Control(hooks, outbox, index, tracer, table)
        self.dispatcher = Dispatcher(outbox, control)
        decider = StopDecider(index, table, control)
        table.triggered.add(decider.on_trigger)
        tracer.start(decider)
        for poll in (table.poll, tracer.poll, index.poll, forks.poll):
            hooks.poll.add(poll)
        hooks.poll.add(lambda _: forget_lent_names())  # the link's cipher imports some at their first use
        hooks.exiting.add(table.report_misses)
        TimeLimit(hooks, outbox, table, lambda: control.stop)
        patcher.audit("compile", index.on_compile)
        patcher.audit("exec", index.on_exec)
        index.add_loaded_code()

    def add_deeds(self) -> Evaluations:
        """What the user can do to a game. A replay needs these even without a host."""
        evaluations = Evaluations(self.hooks, self.dispatcher, self.outbox, self.control)
        Commands(self.hooks, self.dispatcher, self.project, self.index, self.table, self.control)
        self._values = Values(self.hooks, self.dispatcher, evaluations)
        shared_names[ENTITY_FUNCTION] = find_entity
        evaluations.group_roots = group_roots
        serve_reloads(self.dispatcher, self.index, self.table, evaluations)
        record_window_changes(self.hooks, engines.services)
        return evaluations

    def add_features(self, *, is_started_by_host: bool, is_redirected: bool) -> None:
        hooks, dispatcher, outbox = self.hooks, self.dispatcher, self.outbox
        project, index, table, control = self.project, self.index, self.table, self.control
        self.evaluations = evaluations = self.add_deeds()
        settings.load(project.root)

        tell_limits(hooks, outbox, engines.services)
        if is_started_by_host:
            tell_of_console_input(hooks)
        BreakpointRequests(hooks, dispatcher, outbox, table, self.flags.breakpoints_file)
        send_log_points(outbox, control)
        stop_on_errors(hooks, dispatcher, index, control, self.tracer)
        if not is_redirected:
            OutputTee(hooks, outbox, is_started_by_host=is_started_by_host)
        serve_sources(dispatcher, project, index, table.binder)
        serve_tasks(dispatcher, index)
        self.watches = Watches(hooks, dispatcher, outbox, index, table, control, evaluations)
        send_logs(hooks, dispatcher, outbox, index, control)
        HudSender(hooks, outbox)

        # At a tick's end these act in the order in which they are made: time it, read it, and last hold it.
        engines.start_debugging(GameModules(project), use_game_time)
        services, clock = engines.services, engines.services.clock
        entities = Entities(hooks, dispatcher, outbox, services)
        overruns = Overruns(hooks, control, clock, TickTimer(hooks, dispatcher, outbox, clock))
        displays = Displays(hooks, outbox, clock, table, evaluations)
        self.screen = screen = Screen(hooks, dispatcher, outbox, control, engines)
        Pictures(hooks, dispatcher, control, engines, screen.with_boxes).seen.add(displays.read)
        freezer = Freezer(hooks, control, evaluations, engines)
        self.pacing = pacing = Pacing(hooks, dispatcher, control, services, freezer, Keys(outbox, index))
        StallNotice(hooks, outbox, lambda: pacing.awaits_tick)
        TickConditions(hooks, table, control, evaluations)
        Calendar(outbox, index, clock, services.game_modules)
        NativeWaits(hooks, outbox, index, clock)
        tell_of_early_clocks(hooks, services.game_modules)
        tell_of_running_family(hooks, clock, project)
        TrueClocks(hooks, index, clock)
        PeerNotice(hooks, clock, services.game_modules)
        serve_late_children(hooks)
        serve_holders(
            dispatcher,
            control,
            evaluations,
            services.game_modules,
            self._values.value_of,
            freezer.holding_time,
        )
        Profiler(hooks, dispatcher, index, clock)
        share_tick_settings(
            hooks, dispatcher, freezer.use, displays.use, entities.use, screen.use, overruns.use, pacing.use
        )
        hooks.detached.add(engines.stop_debugging)
