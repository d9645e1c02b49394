"""The host: one model and one command table, under three faces (terminal UI, line mode and DAP)."""
