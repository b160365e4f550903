"""Matches and tournaments: many games, their statistics, and the folder that keeps them."""
