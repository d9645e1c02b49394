"""python -m hitstop.game_agent (SCRIPT | -m MODULE) [ARGS...] [+FLAGS...]

A host runs this file by its path. With `-m`, Python's own imports may find files in the working folder.
"""

import os

# Only a copy that the host has lent has this file; see `lent.py`.
if os.path.isfile(lent := os.path.join(os.path.dirname(os.path.dirname(__file__)), "__init__.py")):
    with open(lent, "rb") as file:
        exec(compile(file.read(), lent, "exec"), {"__file__": lent})

from hitstop.game_agent.runtime.private_imports import private_imports

with private_imports():
    launcher = __import__("hitstop.game_agent.launcher", fromlist=["main"])  # a call is never lazy

launcher.main()
