"""A game of two files, to be frozen or to run on another machine."""

import json

import platformdirs
from foes.boss import strike

from hitstop.game_agent import attach, log

attach()
health = 10  # @first
health = strike(health)  # @call
log("fight").warn("health is %d", health)  # @after
platformdirs.user_data_dir("game")
print(json.dumps(health))  # @last
