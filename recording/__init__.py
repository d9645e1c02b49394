"""The `.hitstop` file, which the agent writes and both sides read. docs/recording-format.md describes it."""
