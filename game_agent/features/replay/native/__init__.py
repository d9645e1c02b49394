"""Native code passes no source, so its effects are held back in other ways."""
