import logging
import sys
import warnings

logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(name)s %(funcName)s %(message)s")
paths = logging.getLogger("ai.paths")
private = logging.getLogger("net")
private.propagate = False
private.addHandler(logging.NullHandler())

paths.debug("below its level")
paths.info("found %d", 3)  # @info
private.warning("not propagated")
warnings.warn("old call", stacklevel=1)  # @warning
try:
    {}["key"]
except KeyError:
    paths.exception("lost")
paths.critical("no way")
logging.captureWarnings(True)
warnings.warn("captured", stacklevel=1)
