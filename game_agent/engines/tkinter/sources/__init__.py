"""The door between Python and Tcl. Each result is a reading, and so is each call back into Python."""
