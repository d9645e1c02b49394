"""The errands behind `why`, `when` and `history`. A live game imports none of this."""
