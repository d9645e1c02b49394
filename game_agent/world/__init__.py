"""What a game gets from outside: ticks, clocks and input. It needs no host."""
