import pyglet

window = pyglet.window.Window(200, 100)
x, held, steps = 0, False, []


@window.event
def on_key_press(symbol, modifiers):
    global held
    held = True


@window.event
def on_key_release(symbol, modifiers):
    global held
    held = False


print("ready", flush=True)
while True:
    window.dispatch_events()
    steps.append(pyglet.clock.tick())  # @frame
    x += held
    assert x < 5
    pyglet.clock.Clock.sleep(15_000)
    window.clear()
    window.flip()
