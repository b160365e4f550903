"""What must hold on every system, and what is special to one."""
