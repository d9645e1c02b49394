"""The link between a game and a host: typed messages, sealed, over ENet."""
