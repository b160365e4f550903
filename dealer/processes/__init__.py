"""Starting, confining, hearing and ending other processes."""
