from tests.support.system import IS_WINDOWS

# Each of these files is about one implementation, and cannot even be imported beside the other.
collect_ignore = ["test_posix.py" if IS_WINDOWS else "test_windows.py"]
