"""Panda3D with a sound that no variable holds and a screenshot, or else with no ShowBase."""

import os
import sys
import wave

from panda3d import core

from hitstop.game_agent import hud

core.loadPrcFileData("", "window-type offscreen\nload-display p3tinydisplay")
if sys.argv[1:] == ["bare"]:
    pipe = core.GraphicsPipeSelection.getGlobalPtr().makeDefaultPipe()
    details = core.FrameBufferProperties(), core.WindowProperties.size(8, 8), core.GraphicsPipe.BFRefuseWindow
    core.GraphicsEngine.getGlobalPtr().makeOutput(pipe, "bare", 0, *details)
    sys.exit()

from direct.showbase.ShowBase import ShowBase  # noqa: E402

with wave.open("hum.wav", "w") as file:
    file.setparams((1, 2, 8000, 0, "NONE", ""))
    file.writeframes(bytes(2 * 8000 * 200))


def first(task):
    """A tick stops here, where no variable leads to the sound."""
    return task.cont


def play_out_of_reach():
    sound = game.loader.loadSfx(core.Filename.fromOsSpecific(os.path.abspath("hum.wav")))
    sound.play()

    def update(task):
        global is_playing
        is_playing = sound.status() == sound.PLAYING
        return task.cont

    game.taskMgr.add(update)


game = ShowBase()
hud("row", "H", ticks=-1)
game.taskMgr.add(first, sort=-1)
play_out_of_reach()
game.run()
