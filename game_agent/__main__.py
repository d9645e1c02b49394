"""python -m hitstop.game_agent (SCRIPT | -m MODULE) [ARGS...] [+FLAGS...]"""

from .launcher import main

main()
