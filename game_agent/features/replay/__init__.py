"""Recording a run, and playing one again. docs/recording.md tells how the two fit."""
