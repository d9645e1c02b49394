"""What Python itself offers a game from outside. Each module declares its sources to the gate."""
