"""What the tests share: real hosts and real games, driven as a user's script would drive them."""
