"""A folder for a child's PYTHONPATH. Any other module here would hide one of the child's."""
