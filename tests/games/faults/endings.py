"""Children that end in each way, or that cannot join."""

import contextlib
import os
import subprocess
import sys

ENDINGS = [
    ["-c", "import sys; sys.last_value = KeyError()"],
    ["-c", "import sys\ntry: sys.exit(9)\nexcept SystemExit: raise SystemExit(3)"],
    ["-c", "import sys; sys.exit(4)"],
    ["-c", "1 / 0"],
    ["-m", "this"],
    [__file__, "child"],
    ["missing.py"],
]
if sys.argv[1:] == ["child"]:
    print(sys.getprofile())
else:
    quiet = {"stderr": subprocess.DEVNULL, "user": os.geteuid()}
    print([subprocess.run([sys.executable, *words], **quiet).returncode for words in ENDINGS])
    subprocess.run(["env", sys.executable, "-c", "pass"])
    with contextlib.suppress(PermissionError):  # only root may
        subprocess.run([sys.executable, "-c", "pass"], user=os.geteuid() + 1, stderr=subprocess.DEVNULL)
