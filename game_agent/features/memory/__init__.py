"""What fills the memory, and what holds an object."""
