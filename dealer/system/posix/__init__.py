"""The dealer's side of the system interface on Linux and macOS."""
