"""The dealer's side of the system interface on Windows. `posix` says what each name is for."""
