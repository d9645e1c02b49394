"""Any set in a game's code makes a recording follow the hashes of its sprites."""

SEEN = set()
