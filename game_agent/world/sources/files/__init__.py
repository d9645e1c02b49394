"""Files and folders. All that a game learns of them is a fact, found by its path.

`LiveDisk` stores those facts. `ReplayDisk` gives them back, with real files that lie in the replay's folder.
"""
