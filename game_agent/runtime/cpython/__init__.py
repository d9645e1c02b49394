"""Every use of ctypes. Check these files against each new Python."""
