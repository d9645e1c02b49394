import asyncio  # noqa: F401
import time
from concurrent.futures import ThreadPoolExecutor

import pygame

pool = ThreadPoolExecutor()
pygame.display.init()
pygame.time.wait(1)


def fade(now=time.perf_counter, nap=time.sleep, length=0.05):
    end = now() + length
    while now() < end:
        nap(0)
    return "faded"


pool.shutdown()  # @stop
