"""Private. The example campaigns, one folder a game."""
