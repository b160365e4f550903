"""The `skipbo` command, with which people play at one keyboard."""
