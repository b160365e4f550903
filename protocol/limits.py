"""Bounds on what an agent may send. Each stands well above real use."""

MAX_TABLES = 1024
"""Tables open at once on one connection, and so also the messages in one frame."""

MAX_FRAME_BYTES = 256 * 1024
"""A frame with a reply for every table needs about a third of this."""

MAX_LIST_LENGTH = 64
MAX_TEXT_LENGTH = 32 * 1024
MAX_NAME_LENGTH = 64
MAX_REASON_LENGTH = 300
MAX_DETAIL_LENGTH = 4000

MAX_INTEGER = 2**31 - 1
"""Every language reads integers of this size exactly."""
