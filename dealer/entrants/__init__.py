"""Who plays: agent specs, their names and their files."""
