"""A sound of 20 s in pyglet or Panda3D, and how far it has played."""

import os
import sys
import wave

with wave.open("hum.wav", "w") as file:
    file.setparams((1, 2, 8000, 0, "NONE", ""))
    file.writeframes(bytes(2 * 8000 * 20))

if sys.argv[1] == "pyglet":
    import pyglet

    pyglet.options.audio = ("silent",)
    window = pyglet.window.Window()
    player = pyglet.media.load("hum.wav").play()

    def place():
        return player._audio_player.get_play_cursor() / 16000

    pyglet.app.run()
else:
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import Filename, loadPrcFileData

    loadPrcFileData("", "window-type offscreen\nload-display p3tinydisplay")
    game = ShowBase()
    sound = game.loader.loadSfx(Filename.fromOsSpecific(os.path.abspath("hum.wav")))
    sound.play()
    places = []

    def update(task):
        places.append(sound.getTime() if sound.status() == sound.PLAYING else -1)
        return task.cont

    def place():
        return places[-1]

    game.taskMgr.add(update)
    game.clock.setMode(game.clock.MLimited)
    game.clock.setFrameRate(60)
    game.run()
