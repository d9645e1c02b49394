"""The command table. Each module here adds its own commands, and is found without being listed anywhere."""

import importlib
import pkgutil

from .runner import Runner
from .table import COMMANDS, Command, Invocation, parse

for _module in pkgutil.iter_modules(__path__, __name__ + "."):
    importlib.import_module(_module.name)

__all__ = ["COMMANDS", "Command", "Invocation", "Runner", "parse"]
