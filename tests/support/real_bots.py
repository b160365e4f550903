"""Bots with the habits of real ones: they think, remember, hold memory and misbehave."""

from tests.support.bots import bot
from tests.support.system import IS_WINDOWS

SPIN = """
def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
"""
FOLLOW_ASKS = """
def observe(self, event):
    if type(event).__name__ == "Asked":
        {store}.add((event.seat, event.rank))
"""
USE_ASKS = """
sure = [move for move in view.legal_moves if (move.target, move.rank) in {store}]
return sure[0] if sure else self.rng.choice(view.legal_moves)
"""


def thinker(name, seconds, top=""):
    """It uses this much processor time for its first move of each game."""
    choose = f"spin(0 if self.has_thought else {seconds}); self.has_thought = True"
    return bot(name, choose, top=SPIN + top, methods="has_thought = False")


def ponderer(name, how="thread", shares=False):
    """It computes for as long as it lives, in a thread or in a child that leaves its group."""
    starts = {
        # Hashing releases the interpreter's lock, so the bot's own moves stay quick.
        "thread": "import hashlib, threading\nthreading.Thread(target=hashlib.pbkdf2_hmac, "
        "args=['sha1', b'', b'', 10**9], daemon=True).start()",
        "child": "subprocess.Popen(['sh', '-c', 'while :; do :; done'], start_new_session=True)",
    }
    return bot(name, top=starts[how], shares=shares)


def rememberer(name, store="self.asks", init="self.asks = set()", top="", members=""):
    """It remembers who asked for what, in `store`. Wherever that is, it plays the same alone."""
    methods = f"{members}\ndef __init__(self): {init}\n{FOLLOW_ASKS.format(store=store)}"
    return bot(name, USE_ASKS.format(store=store), top=top, methods=methods)


def global_rememberer(name):
    return rememberer(name, "asks", "asks.clear()", top="asks = set()")


def hoarder(name, megabytes, **options):
    """Each open game of it reserves this much."""
    return bot(
        name, methods=f"def __init__(self): self.table = bytes({megabytes} << 20)", **options
    )


def leaker(name, megabytes, **options):
    """Each game leaves this much behind for good, where no variable shows it."""
    leak = f"def __init__(self): assert libc.malloc({megabytes} << 20), 'out of memory'"
    library = "msvcrt" if IS_WINDOWS else None
    top = f"import ctypes; libc = ctypes.CDLL({library!r}); libc.malloc.restype = ctypes.c_void_p"
    return bot(name, top=top, methods=leak, **options)


def crasher(name, chance, doom="os._exit(1)", **options):
    """It fails at its first move of some games, always the same ones."""
    methods = f"def __init__(self): self.is_doomed = self.rng.random() < {chance}"
    return bot(name, f"if self.is_doomed: {doom}", methods=methods, **options)
