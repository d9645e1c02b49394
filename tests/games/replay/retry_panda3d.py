from direct.showbase.ShowBase import ShowBase
from panda3d.core import loadPrcFileData

loadPrcFileData("", "win-size 200 100\naudio-library-name null\nclock-mode limited\nclock-frame-rate 60")
base = ShowBase()
x, held, steps = 0, False, []


def update(task):
    global x, held
    held = base.mouseWatcherNode.isButtonDown("a")
    steps.append(base.clock.getDt())  # @frame
    x += held
    assert x < 5
    return task.cont


base.taskMgr.add(update)
print("ready", flush=True)
base.run()
