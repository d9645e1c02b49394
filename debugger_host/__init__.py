"""The host: one model and one command table, under three faces (terminal UI, line mode and DAP)."""

import warnings

# A free-threaded Python turns the GIL on for ENet. That is nothing to the host's user.
warnings.filterwarnings("ignore", "The global interpreter lock", RuntimeWarning)
