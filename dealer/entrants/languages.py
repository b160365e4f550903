"""Source files in languages other than Python: which are programs, and what each one needs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from cardhall.dealer.common.files import decode

C, CPP, JAVA, JAVASCRIPT = "C", "C++", "Java", "JavaScript"

LANGUAGES = {
    ".c": C,
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c++"), CPP),
    ".java": JAVA,
    **dict.fromkeys((".js", ".mjs", ".cjs"), JAVASCRIPT),
}
"""By suffix. A file in one of these needs no command line."""
HEADER_SUFFIXES = frozenset(".h .hpp .hh .hxx .inc .inl .tpp".split())
SOURCE_SUFFIXES = HEADER_SUFFIXES | LANGUAGES.keys() | {".rs", ".go", ".cs", ".kt", ".hs", ".mk"}

SCRIPT_SUFFIXES = frozenset(".ts .rb .pl .lua .sh .r .jl .php".split())

COMMAND_FILE = "cmd.txt"
"""Holds the command line of an entrant in another language."""
BUILD_FILE = "build.txt"
"""Holds the shell commands that build an entrant."""
OTHER_ARCHIVES = (".rar", ".7z")

_BUILD_FILES = (BUILD_FILE, "gnumakefile", "makefile", "makefile.txt")
_SOURCE_NAMES = (*_BUILD_FILES, "cmakelists.txt")
_TOOLS_FOLDERS = frozenset({"test", "tests", "cmakefiles"})
_EXECUTABLE_MARKS = (b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
"""How a compiled program begins on Linux, on Windows and, in two ways, on macOS."""
_COMMENT_OR_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_MAIN = re.compile(r"\b(?:int|void|auto|signed|int32_t)\s+main\s*\(")
_QUOTED_LEGAL = re.compile(r"""["'`/^]legal\b""")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)


def language_of(file: Path) -> str | None:
    return CPP if file.suffix == ".C" else LANGUAGES.get(file.suffix.lower())


def is_build_file(file: Path) -> bool:
    """Whether a file says how to build. CMake's makefiles work only where they were made."""
    is_named_so = file.name.lower() in _BUILD_FILES and file.is_file()
    return is_named_so and not text_of(file).startswith("# CMAKE generated file")


def is_source(file: PurePath) -> bool:
    return file.suffix.lower() in SOURCE_SUFFIXES or file.name.lower() in _SOURCE_NAMES


def is_program(file: Path) -> bool:
    """Whether a file is where a program begins. A script has no `main`, but reads `legal` lines."""
    language = language_of(file)
    if language is None or not file.is_file():
        return False
    if language == JAVASCRIPT:
        return reads_moves(file)
    return bool(_MAIN.search(_COMMENT_OR_STRING.sub(" ", text_of(file))))


def reads_moves(file: Path) -> bool:
    """Whether it looks for the lines with the legal moves, as a template or a test does not."""
    return bool(_QUOTED_LEGAL.search(text_of(file)))


def is_for_tools(path: Path) -> bool:
    """Whether a file, by its path within a project, is for its tests or for an IDE's own build."""
    folders = [part.lower() for part in path.parent.parts]
    is_apart = any(name in _TOOLS_FOLDERS or name.startswith("cmake-build-") for name in folders)
    return is_apart or path.name == "module-info.java" or path.name.endswith("Test.java")


def is_compiled(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return stream.read(4).startswith(_EXECUTABLE_MARKS)
    return False


def included_by(file: Path) -> list[Path]:
    """The files at or below its folder that a C or C++ file includes in quotes."""
    names = [Path(name) for name in _INCLUDE.findall(text_of(file))]
    return [file.parent / n for n in names if not n.is_absolute() and ".." not in n.parts]


def sources_used(file: Path) -> Iterator[Path]:
    """What a source needs from beside it: headers with their own sources, or Java's classes."""
    if language_of(file) == JAVA:
        words = words_in(file)
        beside = [f for f in file.parent.iterdir() if f.stem in words and language_of(f) == JAVA]
    else:
        yield from (headers := included_by(file))
        compiled = [suffix for suffix, language in LANGUAGES.items() if language in (C, CPP)]
        beside = [header.with_suffix(suffix) for header in headers for suffix in compiled]
    yield from (other for other in beside if other.is_file() and not is_rival(other))


def is_rival(file: Path) -> bool:
    """Whether a source is a program of its own. A Java helper may have a `main` just for tests."""
    return is_program(file) and (language_of(file) != JAVA or reads_moves(file))


def words_in(file: Path) -> set[str]:
    """The names that a source uses, outside its comments and texts."""
    return set(re.findall(r"\w+", _COMMENT_OR_STRING.sub(" ", text_of(file))))


def text_of(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError:
        return ""
