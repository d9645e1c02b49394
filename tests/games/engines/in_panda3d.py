import journal
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, NodePath, WindowProperties, loadPrcFileData

loadPrcFileData("", "win-size {} {}\naudio-library-name null\nmodel-cache-dir".format(*journal.SIZE))


class Crate(NodePath):
    pass


class Game(ShowBase):
    def __init__(self):
        super().__init__()
        self.setBackgroundColor(*(part / 255 for part in journal.GROUND))
        self.disableMouse()
        self.camera.setY(1000)
        self.crates = [Crate(self.loader.loadModel("models/box"))]
        self.crates[0].reparentTo(self.render.attachNewNode("crates"))
        self.crates[0].setPosHprScale((6.25, 0, 0), (0, 0, 0), (3.125, 8, 1))
        self.clock.setMode(ClockObject.MLimited)
        self.clock.setFrameRate(30)
        self.pointer = None
        if journal.GRABS:
            self.taskMgr.add(self.grab, "grab")
        names = {"a": "down a", "a-up": "up a", "b": "down b", "mouse1": "press", "mouse1-up": "release"}
        for event, words in names.items():
            self.accept(event, journal.note, [words])
        self.buttonThrowers[0].node().setButtonDownEvent("any")
        self.accept("any", lambda name: name.startswith("f") and journal.note(f"down {name}"))
        self.exitFunc = lambda: journal.note("close")
        self.taskMgr.add(self.update, "update")
        self.taskMgr.doMethodLater(0.1, self.ring, "ring")

    def grab(self, task):
        """X refuses until the window is on the screen."""
        if self.win.getProperties().getMouseMode() == WindowProperties.M_confined:
            return task.done
        grab = WindowProperties(cursor_hidden=True, mouse_mode=WindowProperties.M_confined)
        self.win.requestProperties(grab)
        return task.cont

    def update(self, task):
        journal.steps.append(self.clock.getDt())  # @half_drawn
        journal.holds_key = self.mouseWatcherNode.isButtonDown("a")
        journal.has_focus = self.mainWinForeground and self.win and self.win.getProperties().getForeground()
        if self.win and (pointer := self.win.getPointer(0)).getInWindow():
            before, self.pointer = self.pointer, (pointer.getX(), pointer.getY())
            if before:
                journal.moved(self.pointer[0] - before[0], self.pointer[1] - before[1])
        return task.cont

    def ring(self, task):
        journal.alarms.append(len(journal.steps))
        return task.again


journal.show_overlays({Crate: "red"})
Game().run()
