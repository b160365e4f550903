"""An assignment, from its handout to the gradebook."""
