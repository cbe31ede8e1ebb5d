"""Compiles with javac and runs on the JVM, both set to start quickly."""

import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from grader.cache import built_once
from grader.languages import c_syntax
from grader.languages.base import (
    Build,
    Completion,
    Crash,
    Driver,
    Language,
    MissingToolchain,
    Program,
    shipped,
)
from grader.languages.frameworks import Framework
from grader.languages.java.frameworks import JUnit
from grader.languages.java.grammar import GRAMMAR
from grader.languages.java.sources import classes_in, main_class, near_miss_of_main, package_of, prepared
from grader.languages.java.stubs import stubs
from grader.languages.scripts import MAX_FRAMES, NOTHING_TO_START, ending_of, own_files
from grader.languages.syntax import Syntax
from grader.languages.tools import (
    CHANGED_INTERFACE,
    LOOKS_LIKE_CODE,
    NO_MISTAKE_NAMED,
    UNCLOSED_BRACKET,
    ToolRun,
    Tools,
    as_argument,
    build_log,
    stopped_build,
    version_of,
    write_files,
)
from grader.model.findings import Place
from grader.model.messages import Message, msg
from grader.model.result import Diagnostic

JVM = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:-OmitStackTraceInFastThrow",
    "-Xshare:auto",
    "-Xlog:disable",
    "-Xms16m",
    "-Xmx256m",
    "-Duser.language=en",
    *(f"-D{stream}.encoding=UTF-8" for stream in ("file", "stdout", "stderr", "sun.stdout", "sun.stderr")),
)
JAVAC = ("-g", "-encoding", "UTF-8", "-proc:none", "-implicit:none", "-nowarn", "-Xmaxerrs", "50")
CLASSES = "classes"
ARCHIVE = "javac.jsa"

_MESSAGE = re.compile(
    r"^(?:\./)?(?P<file>\S.*\.java):(?P<line>\d+): error: (?P<text>.*(?:\n.*\n.*\^\n +symbol:.*)?)",
    re.MULTILINE,
)
_THROWN = re.compile(
    r'^(?:Exception in thread ".*?" |Caused by: )?(?P<cause>\S.*)\n(?P<frames>(?:\tat .*\n?)+)', re.MULTILINE
)
_IN_JAVA_UTIL = "List|ArrayList|Arrays|Collections|Map|HashMap|Set|HashSet|Random|Scanner"
_FRAME = re.compile(r"\tat (?P<method>[^/(]+)\((?P<file>[^:()]+):(?P<line>\d+)\)")


class Java(Language):
    name = "java"
    suffixes = (".java",)
    syntax = Syntax(
        units=suffixes,
        lexer=c_syntax.LEXER,
        grammar=GRAMMAR,
        highlighter="java",
        code_only=c_syntax.code_only,
        names_used=re.compile(r"\b[A-Z]\w*").findall,
        program_start=r"\bvoid\s+main\s*\(",
        package_of=package_of,
        reflection=(
            r"\b(?:lang\.reflect|setAccessible|getDeclared\w+|Class\.forName|getClassLoader|MethodHandles"
            r"|StackWalker|sun\.misc)\b"
        ),
    )
    main_file = "Main.java"
    empty_program = (
        "public class NAME {\n    public static void main(String[] args) {\n"
        "        // Your code here.\n    }\n}\n"
    )
    hello_program = 'class Main { public static void main(String[] a) { System.out.println("hello"); } }\n'
    call_entry = "DeckgraderBinding"
    call_milliseconds = 1000  # a JVM loads classes as it goes
    evaluator_entry = "DeckgraderEvaluator"

    @classmethod
    def stubs(cls, model: Mapping[str, str], called: Collection[str]) -> Mapping[str, str]:
        return {name: stubs(text, PurePosixPath(name).stem, called) for name, text in model.items()}

    @classmethod
    def test_frameworks(cls) -> tuple[type[Framework], ...]:
        return (JUnit,)

    def toolchain(self) -> str:
        return f"JDK {self._jdk[1]}"

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        own = prepared(own_files(sources, driver, self.suffixes))
        own.pop("module-info.java", None)
        shared = self._shared(driver)
        run = self._compile({**own, **driver.bound}, folder, shared, driver.libraries)
        if stopped := stopped_build(run):
            return stopped
        if not run.succeeded:
            return self._failure(run, driver, shared)
        entry = driver.entry.removesuffix(".java") if driver.entry else main_class(own)
        if entry is None and (near_miss := near_miss_of_main(own)):
            hint = msg(
                "Java starts a program at `public static void main(String[] args)`, written just so, "
                "with a small m."
            )
            return Build(None, build_log("", [near_miss], [hint]))
        if entry is None:
            return NOTHING_TO_START
        path = ":".join((str(shared / CLASSES), *driver.libraries, str(folder / CLASSES)))
        argv = (str(self._jdk[0] / "bin" / "java"), *JVM, "-cp", path, entry)
        readable = (*self._tools.readable, shared, *map(Path, driver.libraries))
        program = Program(argv, folder, readable, self._tools.env, reserves_address_space=True)
        return Build(program, build_log(run.stderr, ()))

    def completed(self, sources: Mapping[str, str], driver: Driver, build: Build) -> Completion:
        errors = "\n".join(each.text for each in build.log.diagnostics)
        unknown = set(re.findall(r"method (\w+)(?=\(| in class \w+ cannot be applied)", errors))
        changed, supplied = dict(sources), []
        for file, text in driver.starter.items():
            for method in c_syntax.functions(c_syntax.code_only(text)):
                if file in sources and method.name in unknown:
                    definition = text[method.start : method.end]
                    changed[file] = c_syntax.with_member(changed[file], PurePosixPath(file).stem, definition)
                    supplied.append(method.name)
        return Completion(changed, tuple(supplied))

    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        report = ending_of(report)
        thrown = list(_THROWN.finditer(report))
        if not thrown:
            return None
        # The last is the root cause, under any wrapping by reflection.
        cause = thrown[-1]["cause"][:300]
        names = {PurePosixPath(name).name for name in sources}
        frames = [frame for frame in _FRAME.finditer(thrown[-1]["frames"]) if frame["file"] in names]
        place = _place(frames[0], sources) if frames else None
        lines = list(dict.fromkeys(frame[0] for frame in frames))
        return Crash(cause, "\n".join([cause, *lines[:MAX_FRAMES]]), place)

    @cached_property
    def _jdk(self) -> tuple[Path, str]:
        """Its home and its version."""
        javac = shutil.which("javac")
        version = javac and version_of(javac, "-J-XX:TieredStopAtLevel=1", "-version")
        if not (javac and version):
            raise MissingToolchain(
                msg("Java needs a JDK, which is not installed. Install the package default-jdk.")
            )
        return Path(javac).resolve().parent.parent, version

    @cached_property
    def _tools(self) -> Tools:
        return Tools(self.sandbox, (self._jdk[0],), {"LC_ALL": "C.UTF-8"}, reserves_address_space=True)

    def _shared(self, driver: Driver) -> Path:
        """The driver's classes, and an archive of javac's own that shortens its every later start."""
        files = {**shipped("java/runtime"), **driver.shared}

        def build(folder: Path) -> None:
            options = [f"-J-XX:ArchiveClassesAtExit={ARCHIVE}", "-cp", ":".join((".", *driver.libraries))]
            self._javac(files, folder, options, map(Path, driver.libraries)).insist("the course's driver")

        return built_once("java-shared", repr((self._jdk, JVM, JAVAC, files, driver.libraries)), build)

    def _compile(self, files: Mapping[str, str], folder: Path, shared: Path, jars: Sequence[str]) -> ToolRun:
        options = [f"-J-XX:SharedArchiveFile={shared / ARCHIVE}"] if (shared / ARCHIVE).exists() else []
        path = ":".join((str(shared / CLASSES), *jars))
        return self._javac(files, folder, [*options, "-cp", path], [shared, *map(Path, jars)])

    def _javac(
        self, files: Mapping[str, str], folder: Path, options: list[str], readable: Iterable[Path] = ()
    ) -> ToolRun:
        write_files(folder, files)
        (folder / CLASSES).mkdir(exist_ok=True)
        units = [as_argument(name) for name in files if name.endswith(self.suffixes)]
        javac = [str(self._jdk[0] / "bin" / "javac"), *(f"-J{flag}" for flag in JVM), *JAVAC, *options]
        return self._tools.run([[*javac, "-d", CLASSES, *units]], folder, readable)

    def _failure(self, run: ToolRun, driver: Driver, shared: Path) -> Build:
        errors = [
            Diagnostic(
                "error",
                re.sub(r"\n.*\n.*\n +symbol: *", ": ", match["text"]),
                Place(match["file"], int(match["line"])),
            )
            for match in _MESSAGE.finditer(run.stderr)
        ]
        if not errors:
            return Build(None, build_log(run.stderr, ()), doubt=NO_MISTAKE_NAMED)
        hints = [hint for error in errors for hint in _hints(error.text)]
        if all(error.place and error.place.file in driver.bound for error in errors):
            hints = [CHANGED_INTERFACE]
            if driver.starter and not driver.fallback:
                files = {**prepared(own_files(driver.starter, driver, self.suffixes)), **driver.bound}
                built_once(
                    "java-starter",
                    repr((shared, files)),
                    lambda folder: self._compile(files, folder, shared, driver.libraries).insist(
                        "the course's driver, with its starter,"
                    ),
                )
        return Build(None, build_log(run.stderr, errors, hints))


def _place(frame: re.Match[str], sources: Mapping[str, str]) -> Place:
    """A frame gives no folder, so among files of one name its class decides."""
    files = [name for name in sources if PurePosixPath(name).name == frame["file"]]
    if len(files) > 1:
        ready, owner = prepared(sources), re.split(r"[.$]", frame["method"])[0]
        files.sort(key=lambda name: owner not in classes_in(ready[name]))
    return Place(files[0], int(frame["line"]))


def _hints(error: str) -> Iterator[Message]:
    if missing := re.search(rf"cannot find symbol: \w+ ({_IN_JAVA_UTIL})$", error):
        yield msg("{name} needs `import java.util.{name};`.", name=missing[1])
    elif package := re.match(r"package (\S+) does not exist", error):
        yield msg("The package {name} is neither in the JDK nor among the files handed in.", name=package[1])
    elif error.startswith("illegal character"):
        yield LOOKS_LIKE_CODE
    elif error.startswith("reached end of file"):
        yield UNCLOSED_BRACKET
