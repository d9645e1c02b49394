"""Starts a replay, with a host or with none."""

import sys

from ..agent import Agent
from ..features.replay.deeds.playing import DeedPlaying
from ..features.replay.deeds.recording import DONE
from ..features.replay.native.refusals import refusals
from ..features.replay.player import Player
from ..features.replay.progress import report_progress
from ..features.replay.replayed_run import ReplayedRun
from ..features.replay.surroundings.replayed import ReplayedSurroundings
from ..runtime.flags import Flags
from ..runtime.game_modules import GameModules
from ..runtime.project import Project
from .shared import JoinLater


def start_replay(flags: Flags, project: Project, agent: Agent | None) -> JoinLater | None:
    run = ReplayedRun(ReplayedSurroundings.current.recording, project, flags.replay_folder)
    _play_deeds(run.player, flags, project, agent)
    player, folder = run.player, flags.replay_folder
    if not flags.is_spawned:
        player.exhausted.add(report_progress(folder, project, lambda: (player.readings, player.is_exhausted)))
    join_later = None
    if agent:
        from .past import serve_host

        agent.hooks.stop_begins.add(refusals.depart_if_due)  # before the stop learns whether it is the last
        join_later = serve_host(run, agent)
    run.start()
    return join_later


def _play_deeds(player: Player, flags: Flags, project: Project, agent: Agent | None) -> None:
    if not agent:
        sys.breakpointhook = lambda *args, **kwargs: None  # the recorded game only stopped there
    if not agent and player.notes(DONE):
        agent = Agent(flags, project, key="")  # it never dials
        agent.add_deeds()
    if agent:
        DeedPlaying(player, agent.index, agent.control, GameModules(project))
