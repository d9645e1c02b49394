"""Long sounds that are started in each way, and that no variable leads to."""

import os
import sys
import wave

from direct.interval.SoundInterval import SoundInterval
from direct.showbase.Audio3DManager import Audio3DManager
from direct.showbase.ShowBase import ShowBase
from panda3d import core

from hitstop.game_agent import attach

core.loadPrcFileData("", "window-type offscreen\nload-display p3tinydisplay")
game = ShowBase()


def write(name, seconds):
    with wave.open(name, "w") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 8000 * seconds))
    return core.Filename.fromOsSpecific(os.path.abspath(name))


def hide(name, sound):
    """Only a closure holds it."""
    sounds[name] = lambda: sound
    return sound


def playing():
    return [name for name, sound in sounds.items() if sound().status() == core.AudioSound.PLAYING]


sounds, hum = {}, write("hum.wav", 400)
hide("early", game.loader.loadSfx(hum)).play()
if sys.argv[1:2] == ["dropped"]:
    game.loader.loadSfx(hum).play()
attach()

SoundInterval(hide("interval", game.loader.loadSfx(hum))).start()
hide("3d", Audio3DManager(game.sfxManagerList[0], game.render).loadSfx(hum)).play()
core.MovieTexture("movie").synchronizeTo(hide("movie", game.loader.loadSfx(hum)))
sounds["movie"]().play()

button = core.PGItem("button")
button.setSound(button.getFocusInEvent(), hide("button", game.loader.loadSfx(hum)))
button.setActive(True)
button.setFocus(True)  # native code plays it

game.musicManager.setActive(False)
hide("looping", game.loader.loadMusic(hum)).setLoop(True)
sounds["looping"]().play()
game.musicManager.setActive(True)  # and this one

game.taskMgr.add(lambda task: task.cont)
game.run()
