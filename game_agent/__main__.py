"""python -m hitstop.game_agent (SCRIPT | -m MODULE) [ARGS...] [+FLAGS...]

A host runs this file by its path. With `-m`, Python's own imports may find files in the working folder.
"""

from hitstop.game_agent.runtime.private_imports import private_imports

with private_imports():
    launcher = __import__("hitstop.game_agent.launcher", fromlist=["main"])  # a call is never lazy

launcher.main()
