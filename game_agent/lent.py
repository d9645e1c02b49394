"""A host lends a copy of the agent to a Python that is not its own, and there this is `hitstop/__init__.py`.

Run by its path, it makes that copy importable with no entry in `sys.path`.
"""

import os
import sys
from _frozen_importlib import module_from_spec
from _frozen_importlib_external import spec_from_file_location

_HOME = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
LENT_LIBRARIES = os.path.join(_HOME, "site-packages")

# A program that the game starts may have a Python for which these libraries were not built.
if "hitstop" not in sys.modules and os.path.basename(_HOME).startswith(f"{sys.implementation.cache_tag}-"):
    _spec = spec_from_file_location("hitstop", __file__)
    assert _spec and _spec.loader
    sys.modules["hitstop"] = module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["hitstop"])
