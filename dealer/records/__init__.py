"""Finished games: records, replay and the results file."""
