"""Private. Pieces, purses, stock, the smith and the replay. Nothing here knows a game."""
