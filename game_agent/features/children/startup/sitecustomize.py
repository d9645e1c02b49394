"""The first code in a Python that a game starts: it removes the traces of the invitation, and then joins.

On Windows a host also gives it to a game with no agent, only to take away the encoding that it has lent.
That Python may be of any version and may lack Hitstop, so this file keeps to old syntax and never fails.
"""

import os
import sys


def _start(folder, modules):  # type: (str, dict[str, object]) -> None
    invitation = os.environ.pop("HITSTOP_INVITATION", "")
    if os.environ.pop("HITSTOP_LENT_ENCODING", ""):
        os.environ.pop("PYTHONIOENCODING", "")
    entries = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    if len(entries) > 1:
        os.environ["PYTHONPATH"] = os.pathsep.join(entry for entry in entries if entry != folder)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    sys.path_importer_cache.pop(folder, None)
    _kept = modules.pop("sitecustomize")  # an old Python empties a module that nothing holds
    try:
        __import__("sitecustomize")  # the one that we hid. If there is none, `site` expects this error.
    finally:
        modules["site"] = modules.pop("site")  # `forget_launch_imports` takes what follows it for ours
        try:
            if invitation:
                __import__("hitstop.game_agent").game_agent._join_as_child_program(invitation)
        except Exception:
            pass


if __name__ == "sitecustomize":
    _start(os.path.dirname(__file__), sys.modules)  # type: ignore[arg-type]
