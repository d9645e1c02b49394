"""The debugger, its games and breakpoints, and the events that the faces show."""
