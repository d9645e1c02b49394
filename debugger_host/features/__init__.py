"""Each module here has an `install(debugger)`, and is found without being listed anywhere."""
