import asyncio

import numpy


class Tiles(numpy.ndarray):
    pass


class Level:
    def __init__(self):
        self.grid = numpy.zeros(2, int)

    def touch(self):
        cells = self.grid
        del cells  # @attribute


def paint(cells):
    cells[1] = 9  # @argument


def local():
    grid = numpy.zeros(2, int)
    paint(grid)
    grid.resize(3)
    grid[0] = 1  # @local_write
    return grid


async def waiting():
    grid = Tiles(2, int)
    grid.level = 0
    await asyncio.sleep(0)  # @coroutine
    grid.resize(3)
    grid.level = 2  # @coroutine_write


async def both():
    task = asyncio.create_task(waiting())
    while not task.done():
        await asyncio.sleep(0)
    task.result()


returned = local()
returned.resize(4, refcheck=False)  # on 3.14 the count fails for any global or attribute
level = Level()
level.touch()
level.grid.resize(3, refcheck=False)
level.grid[0] = 3  # @attribute_write
asyncio.run(both())
print("end")  # @end
