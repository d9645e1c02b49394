"""It prints all that it hears from its window, and shows much of it too."""

from direct.gui.DirectGui import DirectButton, DirectEntry, OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, WindowProperties, loadPrcFileData

loadPrcFileData("", "win-size 240 180\naudio-library-name null\nmodel-cache-dir\nshow-frame-rate-meter 1")


def note(*words):
    print(*words, flush=True)


class Game(ShowBase):
    def __init__(self):
        super().__init__()
        self.clock.setMode(ClockObject.MLimited)
        self.clock.setFrameRate(40)
        self.box = self.loader.loadModel("models/box")
        self.box.reparentTo(self.render)
        self.box.setY(5)
        self.title = OnscreenText("title")
        self.button = DirectButton(frameSize=(-1.4, -0.7, 0.4, 1), command=note, extraArgs=["clicked"])
        self.entry = DirectEntry(scale=0.15, pos=(-1, 0, -0.8), focus=1, suppressKeys=0, command=self.enter)
        for event in ("a", "a-up", "shift-b", "raw-a", "time-a", "mouse1", "wheel_up"):
            self.accept(event, note, [event])
        self.buttonThrowers[0].node().setButtonDownEvent("any")
        self.accept("any", note)
        self.accept("window-event", self.on_window)
        self.accept("mouse2", self.shrink)
        self.accept("offer", lambda *parts: note("offer", ascii(parts)))
        self.buttonThrowers[0].node().setCandidateEvent("offer")
        self.win.getInputDevice(0).candidate("\u304b\u306a", 1, 2, 1)
        layout = self.win.get_keyboard_map()
        note("layout", layout.get_mapped_button("w"), layout.getMappedButtonLabel("space"))
        note("screen", self.pipe.getDisplayWidth(), self.win.isFullscreen())
        self.seen = None
        self.taskMgr.add(self.update)

    def enter(self, text):
        note("entered", text)
        self.win.setCloseRequestEvent("leave")
        self.accept("leave", self.userExit)

    def shrink(self):
        self.win.requestProperties(WindowProperties(size=(200, 120), title="small"))
        note("asked", self.win.getRequestedProperties().size, self.win.movePointer(0, 30, 70))

    def on_window(self, window):
        properties = window.properties
        note("window", properties.size, properties.foreground, properties.minimized, properties.title)
        self.windowEvent(window)

    def update(self, task):
        self.box.setH(self.box, 90 * self.clock.dt)  # @update
        watcher, pointer = self.mouseWatcherNode, self.win.getPointer(0)
        seen = (
            ("pointer", pointer.x, pointer.y, pointer.in_window),
            ("watcher", watcher.hasMouse() and tuple(watcher.getMouse()), watcher.is_button_down("a")),
            ("size", self.win.getXSize(), self.win.getYSize()),
            ("camera", *self.camera.getPos()),
        )
        if seen != self.seen:
            self.seen = seen
            note(task.frame, *seen)
        return task.cont


Game().run()
