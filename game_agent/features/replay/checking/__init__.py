"""What a replay compares with the recorded run, beside the readings."""
