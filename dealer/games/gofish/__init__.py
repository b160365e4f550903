"""The dealer's side of Go Fish."""
