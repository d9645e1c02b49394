import multiprocessing
import os
import subprocess
import sys


def work(name):
    print("child", name, flush=True)  # @work
    sys.exit(4)


def main(how):
    if how == "os.fork":
        if not (pid := os.fork()):
            work(how)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    elif how == "subprocess":
        code = subprocess.call(["sh", "-c", "exit 4"], preexec_fn=lambda: None)
    else:
        child = multiprocessing.get_context(how).Process(target=work, args=[how])
        child.start()
        child.join()
        code = child.exitcode
    print("parent saw", code)  # @parent


if __name__ == "__main__":
    main(sys.argv[1])
