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
    subprocess.run(["env", "-u", "PYTHONPATH", sys.executable, "-c", "pass"])
    subprocess.run(["nice", "-n", "1", "env", "A=b", "timeout", "600", sys.executable, "-c", "exit(7)"])
    with contextlib.suppress(PermissionError):  # only root may
        subprocess.run([sys.executable, "-c", "pass"], user=os.geteuid() + 1, stderr=subprocess.DEVNULL)
