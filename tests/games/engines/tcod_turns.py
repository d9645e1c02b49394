"""A game that waits for each turn, with chance from each of tcod's generators."""

import tcod.bsp
import tcod.context
import tcod.event
import tcod.image
import tcod.noise
import tcod.random
import tcod.tileset
from tcod import libtcodpy  # noqa: F401

console = tcod.console.Console(20, 10)
context = tcod.context.new(console=console, tileset=tcod.tileset.Tileset(8, 8), vsync=False)
context.sdl_window.start_text_input()
dice, rooms = tcod.random.Random(), tcod.bsp.BSP(0, 0, 999, 999)
rooms.split_recursive(3, 2, 2, 9, 9)
cuts, height = [room.position for room in rooms.pre_order()], tcod.noise.Noise(2).get_point(0.3, 0.4)
typed, rolls, watched, tile, bonus = "", [], [], None, 0
tcod.event.add_watch(lambda event: watched.append(type(event).__name__))

while True:
    console.clear(bg=(len(rolls), 0, 200))
    context.present(console)
    is_turn = False
    while not is_turn:
        for event in tcod.event.wait():
            if isinstance(event, tcod.event.TextInput):
                typed, is_turn = typed + event.text, True
                rolls.append(dice.randint(0, 10**6) + bonus)
                tcod.image.Image(1, 1).save_as("save.png")
                print("typed", typed, flush=True)
            elif isinstance(event, tcod.event.MouseButtonDown):
                tile = tuple(context.convert_event(event).integer_position)
                print("clicked", flush=True)
