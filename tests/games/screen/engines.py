"""One square of 40 pixels, which each engine's camera shows with its middle at 100, 60 of 320 by 240."""

import sys

way = sys.argv[1]
if way == "pyglet":
    import pyglet

    window, batch = pyglet.window.Window(320, 240), pyglet.graphics.Batch()
    square = pyglet.shapes.Rectangle(1080, 160, 40, 40, (0, 0, 255), batch=batch)

    @window.event
    def on_draw():
        window.clear()
        window.view = pyglet.math.Mat4.from_translation(pyglet.math.Vec3(-1000, 0, 0))
        batch.draw()  # @pyglet

    pyglet.app.run()
elif way == "arcade":
    import arcade

    class Game(arcade.Window):
        def on_draw(self):
            self.clear()
            with unseen.activate():
                squares.draw()
            with arcade.Camera2D(position=(1000, 0), zoom=2).activate():
                squares.draw()  # @arcade

    window, squares = Game(320, 240), arcade.SpriteList()
    unseen = window.ctx.framebuffer(color_attachments=window.ctx.texture((8, 8)))
    squares.append(square := arcade.SpriteSolidColor(20, 20, 970, 30, (0, 0, 255)))
    arcade.run()
else:
    from panda3d.core import CardMaker, OrthographicLens, loadPrcFileData

    loadPrcFileData("", "win-size 320 240\naudio-library-name null\nbackground-color 0 0 0")
    from direct.showbase.ShowBase import ShowBase

    base, lens, maker = ShowBase(), OrthographicLens(), CardMaker("square")
    lens.setFilmSize(320, 240)
    base.cam.node().setLens(lens)
    base.cam.setPos(1000, -50, 0)
    maker.setFrame(-20, 20, -20, 20)
    square = base.render.attachNewNode(maker.generate())
    square.setPos(940, 0, 60)
    square.setColor(0, 0, 1, 1)
    base.taskMgr.add(lambda task: task.cont, "turn")
    base.run()
