"""What a breakpoint is, how it is written down, and where in a program it lands."""
