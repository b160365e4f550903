"""For each way to build a program: the commands that build it, and the one that then runs it.

A tool that is missing stops the run, since that is no fault of an entrant's.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.entrants.languages import (
    BUILD_FILE,
    COMMAND_FILE,
    CPP,
    HEADER_SUFFIXES,
    JAVA,
    C,
    included_by,
    is_program,
    is_rival,
    is_source,
    language_of,
    text_of,
    words_in,
)
from cardhall.dealer.entrants.programs import Command, Program
from cardhall.dealer.errors import CardhallError, StartError

BUILD_VARIABLES = ("CC", "CFLAGS", "CXX", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS")

_EXECUTABLE = f".program{system.PROGRAM_SUFFIX}"
_CLASSES = ".classes"
_CMAKE_FOLDER = ".cmake"
"""Hidden files are not copied into a build, so no entrant has these names."""
_CPP_FLAGS = ("-std=gnu++2a", "-pthread")
"""C++20, under the name that older compilers know too."""
_TRAP_MISSING_RETURN = ("-fsanitize=return", "-fsanitize-undefined-trap-on-error")
"""With these, a function that lacks its `return` ends the program, instead of running wild."""
_JAVA_FLAGS = (
    "-XX:+UseSerialGC",  # G1 starts sooner, but is slower and larger for a bot that thinks.
    "-XX:-UsePerfData",  # Or Java may print a warning on stdout.
    # Where Java knows the last flag, it leaves its shared classes in place, and starts sooner.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
)
_JAVAC_FLAGS = ("-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1")
"""javac is itself a Java program. In a run so brief, these save a third of its work."""
_PLAIN_CONCATENATION = "-XDstringConcat=inline"
"""Otherwise the first + of two texts takes a program, and so each game, tens of milliseconds."""
_METHOD_MAIN = b"\x00\x04main"
"""The name as a class file stores it, after its length."""
_TEST_PROGRAM = re.compile(r"(?:^|[/_-]|unit|run)test(?:s|er)?(?:$|[/_.-])", re.IGNORECASE)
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


def build_commands(program: Command, files: Sequence[Path]) -> list[list[str]]:
    """The steps that build the program, in a copy of these files from its folder."""
    assert program.build
    folder, (kind, source) = Path(program.folder), program.build
    if kind == "script":
        return [system.shell_script(source).command]
    if kind == "make":
        return [[_find("make"), "-f", source]]

    def here(path: Path) -> str:
        # The dot keeps a name from being taken for an option.
        return f"./{as_copied(path).relative_to(folder).as_posix()}"

    main = folder / source
    if language_of(main) == JAVA:
        jars = [here(file) for file in files if file.suffix.lower() == ".jar"]
        options = ["-g", "-encoding", "UTF-8", "-sourcepath", here(main.parent), "-d", _CLASSES]
        options += ["-cp", os.pathsep.join(jars), "-proc:none"] if jars else []
        sources = map(here, _java_sources(main, files))
        return [[_find("javac"), *_JAVAC_FLAGS, _PLAIN_CONCATENATION, *options, *sources]]
    included = {path for file in files if language_of(file) for path in included_by(file)}
    others = [
        f for f in files if language_of(f) in (C, CPP) and not (is_program(f) or f in included)
    ]
    compiled = list(dict.fromkeys([main, *others]))
    headers = sorted({here(f.parent) for f in files if f.suffix.lower() in HEADER_SUFFIXES})
    common = ["-g", *(f"-I{path}" for path in headers)]
    in_c = [file for file in compiled if language_of(file) == C]
    if in_c == compiled:
        return [[*_c_compiler(), *common, *map(here, in_c), "-o", _EXECUTABLE, "-lm"]]
    # Without `extern "C"`, C++ can call the code of a .c file only if that is compiled as C++ too.
    if not any(is_source(file) and 'extern "C"' in text_of(file) for file in files):
        in_c = []
    objects = {file: f".{number}.o" for number, file in enumerate(in_c)}
    steps = [[*_c_compiler(), *common, "-c", here(file), "-o", objects[file]] for file in in_c]
    flags = [*_CPP_FLAGS, *_TRAP_MISSING_RETURN, "-O2", *_words("CXXFLAGS"), *common]
    inputs = [*objects.values(), "-x", "c++", *(here(f) for f in compiled if f not in objects)]
    return [*steps, [*_compiler("CXX", "c++"), *flags, *inputs, "-o", _EXECUTABLE, "-lm"]]


def cmake_commands(program: Command, files: Sequence[Path]) -> list[list[str]]:
    """The steps that build a CMake project. Empty if this is none, or if CMake is missing."""
    assert program.build
    cmake = system.find_program("cmake", Path())
    is_project = Path(program.folder, "CMakeLists.txt") in files
    if not (cmake and is_project and program.build.kind == "compile"):
        return []
    configure = [cmake, "-S", ".", "-B", _CMAKE_FOLDER, "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
    return [configure, [cmake, "--build", _CMAKE_FOLDER]]


def as_copied(file: Path) -> Path:
    """The file's name in the copy for a build. javac accepts its suffix only in lower case."""
    return file.with_suffix(".java") if language_of(file) == JAVA else file


def _c_compiler() -> list[str]:
    return [*_compiler("CC", "cc"), "-O2", *_words("CFLAGS"), "-x", "c"]


def _java_sources(main: Path, files: Sequence[Path]) -> list[Path]:
    """The files to compile: `main`, those without a `main`, and any others that these use."""
    java = [file for file in files if language_of(file) == JAVA and file != main]
    sources = [main, *(file for file in java if not is_program(file))]
    for source in sources:
        words = words_in(source)
        sources += [f for f in java if f.stem in words and f not in sources and not is_rival(f)]
    return sources


def build_files(program: Command) -> Mapping[str, bytes]:
    """The files that a build needs beside the entrant's own, such as a script on Windows."""
    assert program.build
    kind, source = program.build
    return system.shell_script(source).files if kind == "script" else {}


def run_command(entrant: Program, built: Path, seen_as: Path, copied: set[Path]) -> list[str]:
    """What starts the program that now lies in `built`, which it will know as `seen_as`."""
    program = entrant.command
    assert program.build
    kind, source = program.build
    if kind == "compile" and language_of(Path(source)) == JAVA:
        java = str(Path(_find("javac")).resolve().with_name("java"))
        main_class = _main_class(built / _CLASSES, as_copied(Path(source)))
        # A resource is looked for beside the classes, where an IDE would have copied it.
        roots = [Path(source).parents[min(main_class.count("."), len(Path(source).parents) - 1)]]
        roots += [path.relative_to(built) for path in sorted(built.rglob("resources"))]
        jars = sorted(f.relative_to(built) for f in copied if f.suffix.lower() == ".jar")
        places = dict.fromkeys(seen_as / place for place in (Path(_CLASSES), *roots, Path(), *jars))
        return [java, *_JAVA_FLAGS, "-cp", os.pathsep.join(map(str, places)), main_class]
    if kind == "compile" and not (built / _CMAKE_FOLDER).exists():
        return [str(seen_as / _EXECUTABLE)]
    if program.words and kind != "compile":
        return list(program.words)
    made = sorted(f.relative_to(built) for f in built.rglob("*") if _runs(f) and f not in copied)
    made = [file for file in made if file.stem.lower() == Path(entrant.entry).stem.lower()] or made
    made = [file for file in made if not _TEST_PROGRAM.search(file.as_posix())] or made
    if len(made) == 1:
        return [str(seen_as / made[0])]
    builder = {"make": "make", "script": BUILD_FILE, "compile": "CMake"}[kind]
    found = f"several programs ({', '.join(map(str, made))})" if made else "no new program"
    lines = " or ".join(f"stdio:./{file.as_posix()}" for file in made or [Path("PROGRAM")])
    raise StartError(
        f"{builder} left {found}: add a {COMMAND_FILE} with the command that plays, {lines}"
    )


def _runs(file: Path) -> bool:
    is_by_product = _LIBRARY.search(file.name) or "CMakeFiles" in file.parts
    is_plain = file.is_file() and not file.is_symlink()
    return is_plain and not is_by_product and system.is_executable(file)


def _main_class(classes: Path, source: Path) -> str:
    """The class to run. It is found by its bytes, which name its methods and its source file."""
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
        raise CardhallError(f"${variable} names the compiler {name}, which is not installed")
    return [_find(name), *flags]


def _words(variable: str) -> list[str]:
    try:
        return system.split_command(os.environ.get(variable, ""))
    except ValueError as error:
        raise CardhallError(f"cannot read ${variable}: {str(error).lower()}") from None


def _find(tool: str) -> str:
    for name in (tool, *_OTHER_NAMES.get(tool, ())):
        if found := system.find_program(name, Path()):
            return str(Path(found).absolute())
    raise CardhallError(
        f"a bot must be built with {tool}, which is missing: install {_TO_INSTALL[tool]}"
    )
