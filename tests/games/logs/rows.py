from hitstop.game_agent import hud, tick

hud("title", "Level 1", ticks=-1, color="yellow")
hud("hint", "jump!", ticks=2, indent=1, color=(255, 0, 128))
for number in range(700):
    hud("count", f"count {number}", ticks=1)
    tick()  # @tick
