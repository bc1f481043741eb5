"""Ninja vs. Samurai RPG. P75 is page 75 of the Player's book, and G33 page 33 of the GM's."""
