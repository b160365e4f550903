"""The dealer's side of Skip-Bo, and the `skipbo` command."""
