"""python3 dev.py bench [TOPIC [OPTIONS...]]; the default is frame time beside debugpy and pdb."""

import runpy
import sys

topic = sys.argv.pop(1) if sys.argv[1:] and not sys.argv[1].startswith("-") else "frame_time"
runpy.run_module(f"benchmarks.{topic}", run_name="__main__")
