"""Starts Python, or turns into it, in the way that its argument names."""

import json
import multiprocessing
import os
import subprocess
import sys

ME = [sys.executable, __file__, "child"]


def child():
    mark = getattr(sys.modules.get("sitecustomize"), "MARK", None)
    seen = [dict(os.environ), sys.path, sys.orig_argv, mark]
    print(json.dumps(seen, sort_keys=True))  # @child


def capture(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    print("captured", done.args, done.returncode, done.stdout, done.stderr)


def main(how, *rest):
    if how == "child":
        child()
    elif how == "run":
        os.putenv("SET_NATIVELY", "yes")
        capture(ME)
        capture([sys.executable, "-um", "programs", "child"], env={"PYTHONPATH": ""}, cwd=sys.path[0])
        capture("exec_me child", shell=True, env={"PATH": os.getcwd(), "PYTHONPATH": os.getcwd()})
    elif how == "others":
        capture([sys.executable, "-I", *ME[1:]])
        capture([*rest, *ME[1:]])
        capture(["env"], env={"ONLY": "this"})
    elif how == "once":
        capture(ME)
    elif how == "exec":
        print("before", flush=True)  # @before
        os.execlp(*rest[:1], *rest)
    elif how == "pool":
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(abs, [-1, -2]))
            sys.stdout.flush()  # @pool


if __name__ == "__main__":
    main(*sys.argv[1:])
