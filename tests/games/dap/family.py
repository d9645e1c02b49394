import subprocess
import sys

if sys.argv[1:2] == ["child"]:
    print("in the child")  # @child
else:
    flags = ["+debuggerhostname", "localhost", "+debuggerport", sys.argv[1]]
    subprocess.run([sys.executable, "-m", "hitstop.game_agent", __file__, "child", *flags])
    print("in the parent")  # @parent
