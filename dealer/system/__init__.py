"""What differs between Windows and POSIX systems, as far as only the dealer needs it.

With `cardhall.agents.system`, this is the only interface to the operating system. Each name has
two implementations, and no other code asks which system it runs on.
"""

import sys

from cardhall.agents import system as _agents_side

if sys.platform == "win32":
    from cardhall.dealer.system.windows import files, guard, shell, spawner, usage
else:
    from cardhall.dealer.system.posix import files, guard, shell, spawner, usage

# Processes
CPU_TIME_RESOLUTION = usage.CPU_TIME_RESOLUTION
Guard = guard.Guard
OutputPipes = _agents_side.OutputPipes
Spawner = spawner.Spawner
exec_program = guard.exec_program
inherited_connection = guard.inherited_connection
is_running = usage.is_running
stop_watcher = usage.stop_watcher
task_limit = usage.task_limit

# Files
OUTPUT_LINKS = files.OUTPUT_LINKS
PROGRAM_SUFFIX = files.PROGRAM_SUFFIX
can_hold_name = files.can_hold_name
find_program = _agents_side.find_program
is_executable = files.is_executable
is_in_use = files.is_in_use
lock_file = files.lock_file
remove_locked_file = files.remove_locked_file

# The terminal and its shell
INTERRUPTS = shell.INTERRUPTS
is_broken_pipe = _agents_side.is_broken_pipe
join_command = shell.join_command
prepare_terminal = shell.prepare_terminal
redirected_command = shell.redirected_command
shell_script = shell.shell_script
split_command = shell.split_command
