"""What lets a contest resume: the `--out` folder with its lock, the archive and the logs."""
