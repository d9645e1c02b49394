"""What a Panda3D game reads from outside.

Most of it is read by native code. So it is recorded where it enters the engine, and a replay puts it back at
that place: the clock after a frame, input at the head of the data graph, and events in their queue.
"""
