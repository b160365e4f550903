"""For each way to build a program: the command that builds it, and the one that then runs it."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.entrants.entrant import Command
from cardhall.dealer.entrants.folders import COMMAND_FILE
from cardhall.dealer.entrants.languages import (
    BUILD_FILE,
    CPP,
    HEADER_SUFFIXES,
    JAVA,
    C,
    included_by,
    is_program,
    language_of,
)
from cardhall.dealer.errors import StartError

BUILD_VARIABLES = ("CC", "CFLAGS", "CXX", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS")

_EXECUTABLE = f".program{system.PROGRAM_SUFFIX}"
_CLASSES = ".classes"
"""Hidden files are not copied into a build, so no entrant has these names."""
_CPP_FLAGS = ("-std=gnu++2a", "-pthread")
"""C++20, under the name that older compilers know too."""
_TRAP_MISSING_RETURN = ("-fsanitize=return", "-fsanitize-undefined-trap-on-error")
"""With these, a function that lacks its `return` ends the program, instead of running wild."""
_JAVA_FLAGS = ("-XX:+UseSerialGC", "-XX:-UsePerfData")
"""The first spares threads. Without the second, Java may print a warning on stdout."""
_JAVAC_FLAGS = ("-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1")
"""javac is itself a Java program. In a run so brief, these save a third of its work."""
_PLAIN_CONCATENATION = "-XDstringConcat=inline"
"""Otherwise the first + of two texts takes a program, and so each game, tens of milliseconds."""
_METHOD_MAIN = b"\x00\x04main"
"""The name as a class file stores it, after its length."""
_LIBRARY = re.compile(r"\.(so|o|a|dylib|dll)(\.\d+)*$")
_OTHER_NAMES = {"c++": ["g++", "clang++"], "cc": ["gcc", "clang"], "make": ["mingw32-make"]}
"""The compilers for Windows often come without the usual names."""
_ELSEWHERE = "on macOS, xcode-select --install; on Windows, MinGW-w64"
_TO_INSTALL = {
    "c++": f"a C++ compiler (sudo apt install g++; {_ELSEWHERE}) or set $CXX",
    "cc": f"a C compiler (sudo apt install gcc; {_ELSEWHERE}) or set $CC",
    "javac": "a JDK (sudo apt install default-jdk; on macOS, brew install openjdk; "
    "on Windows, any JDK's installer)",
    "make": f"make (sudo apt install make; {_ELSEWHERE})",
}


def build_command(program: Command, files: Sequence[Path]) -> list[str]:
    """What builds the program, in a copy of these files from its folder."""
    assert program.build
    folder, (kind, source) = Path(program.folder), program.build
    if kind == "script":
        return system.shell_script(source).command
    if kind == "make":
        return [_find("make"), "-f", source]
    main = folder / source
    family = (JAVA,) if language_of(main) == JAVA else (C, CPP)
    included = {path for file in files if language_of(file) for path in included_by(file)}
    others = [f for f in files if language_of(f) in family and not (is_program(f) or f in included)]
    sources = list(dict.fromkeys([main, *others]))

    def here(path: Path) -> str:
        return f"./{path.relative_to(folder).as_posix()}"  # So no name is taken for an option.

    if JAVA in family:
        options = ["-g", "-encoding", "UTF-8", "-sourcepath", here(main.parent), "-d", _CLASSES]
        return [_find("javac"), *_JAVAC_FLAGS, _PLAIN_CONCATENATION, *options, *map(here, sources)]
    headers = sorted({here(f.parent) for f in files if f.suffix.lower() in HEADER_SUFFIXES})
    if any(language_of(file) == CPP for file in sources):
        flags = [*_CPP_FLAGS, *_TRAP_MISSING_RETURN, "-O2", *_words("CXXFLAGS")]
        start = [*_compiler("CXX", "c++"), *flags, "-x", "c++"]
    else:
        start = [*_compiler("CC", "cc"), "-O2", *_words("CFLAGS"), "-x", "c"]
    includes = [f"-I{path}" for path in headers]
    return [*start, "-g", *includes, *map(here, sources), "-o", _EXECUTABLE, "-lm"]


def build_files(program: Command) -> Mapping[str, bytes]:
    """What that command needs beside the entrant's own files."""
    assert program.build
    kind, source = program.build
    return system.shell_script(source).files if kind == "script" else {}


def run_command(program: Command, built: Path, seen_as: Path, copied: set[Path]) -> list[str]:
    """What starts the program that now lies in `built`, which it will know as `seen_as`."""
    assert program.build
    kind, source = program.build
    if kind == "compile" and language_of(Path(source)) == JAVA:
        java = str(Path(_find("javac")).resolve().with_name("java"))
        main_class = _main_class(built / _CLASSES, Path(source))
        return [java, *_JAVA_FLAGS, "-cp", str(seen_as / _CLASSES), main_class]
    if kind == "compile":
        return [str(seen_as / _EXECUTABLE)]
    if program.words:
        return list(program.words)
    made = sorted(f.relative_to(built) for f in built.rglob("*") if _runs(f) and f not in copied)
    if len(made) == 1:
        return [str(seen_as / made[0])]
    found = f"several programs ({', '.join(map(str, made))})" if made else "no new program"
    raise StartError(
        f"{'make' if kind == 'make' else BUILD_FILE} left {found}: add a {COMMAND_FILE} "
        f"with the command that plays, such as stdio:./{made[0].as_posix() if made else 'bot'}"
    )


def _runs(file: Path) -> bool:
    is_by_product = _LIBRARY.search(file.name) or "CMakeFiles" in file.parts
    is_plain = file.is_file() and not file.is_symlink()
    return is_plain and not is_by_product and system.is_executable(file)


def _main_class(classes: Path, source: Path) -> str:
    """A class file names its methods and the file that it was compiled from."""
    found = [
        file.relative_to(classes).with_suffix("")
        for file in sorted(classes.rglob("*.class"))
        if not file.is_symlink()
        and _METHOD_MAIN in (content := file.read_bytes())
        and source.name.encode() in content
    ]
    if not found:
        raise StartError(f"{source.name} has no method public static void main(String[] args)")
    return ".".join(min(found, key=lambda each: each.name != source.stem).parts)


def _compiler(variable: str, usual: str) -> list[str]:
    name, *flags = _words(variable) or [usual]
    if name != usual and not system.find_program(name, Path()):
        raise StartError(f"${variable} names the compiler {name}, which is not installed")
    return [_find(name), *flags]


def _words(variable: str) -> list[str]:
    try:
        return system.split_command(os.environ.get(variable, ""))
    except ValueError as error:
        raise StartError(f"cannot read ${variable}: {str(error).lower()}") from None


def _find(tool: str) -> str:
    for name in (tool, *_OTHER_NAMES.get(tool, ())):
        if found := system.find_program(name, Path()):
            return str(Path(found).absolute())
    raise StartError(f"it must be built with {tool}, which is missing: install {_TO_INSTALL[tool]}")
