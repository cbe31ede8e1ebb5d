"""JUnit 4 and 5, both through the JUnit Platform."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from grader.languages.base import Driver, shipped
from grader.languages.c_syntax import block_end, code_only, with_comments_above, without_nested
from grader.languages.frameworks import Framework, Helper, UnitTest
from grader.languages.java.sources import in_default_package, package_of

JAR_FOLDER = Path("/usr/share/java")
JARS = (
    *(f"junit-platform-{part}" for part in ("commons", "engine", "launcher")),
    *(f"junit-jupiter-{part}" for part in ("api", "engine", "params")),
    *("junit-vintage-engine", "junit4", "hamcrest", "opentest4j", "apiguardian-api", "univocity-parsers"),
)
_TEST = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b")
_DISABLED = re.compile(r"@(?:[\w.]+\.)?(?:Disabled|Ignore)\b")
_ANNOTATION = re.compile(r"@[\w.]+(?:\s*\([^()]*\))?")
_MEMBER = re.compile(r"(?:[^;{}]|\{\s*\}(?=\s*;))*?(?:;|\{\s*\}(?!\s*;))")


class JUnit(Framework):
    name = "JUnit"
    startup_seconds = 4

    @classmethod
    def is_used_by(cls, text: str) -> bool:
        return bool(re.search(r"\borg\.junit\b|\bjunit\.framework\b", code_only(text)))

    def version(self) -> str:
        if not all(Path(jar).exists() for jar in self._jars):
            raise self.missing("junit5")
        first = Path(self._jars[0])
        names = (first.name, *sorted(each.name for each in first.parent.glob(f"{first.stem}-*.jar")))
        found = re.search(r"-(\d[\d.]*)\.jar", " ".join(names))
        return f"JUnit Platform {found[1]}" if found else self.name

    def install_script(self) -> str:
        return f"test -e {JAR_FOLDER}/junit-platform-launcher.jar || apt_install junit5\n"

    def tests(self, file: str) -> Iterator[UnitTest]:
        text = self.files[file]
        is_junit_3 = "junit.framework" in text
        for classes, head, member, is_disabled in _members(text):
            if _TEST.search(head) or (is_junit_3 and re.search(r"\bpublic\s+void\s+test\w*\s*\(", head)):
                name = ".".join((*classes, member.name))
                aliases = (member.name, f"{classes[-1]}.{member.name}")
                yield UnitTest(file, name, member.start, member.end, classes[-1], aliases, is_disabled)

    def helpers(self, file: str) -> Iterator[Helper]:
        for _, head, member, _ in _members(self.files[file]):
            if "@" not in head and re.search(r"\b(?:private|static)\b", head):
                yield member

    def driver(self, files: Mapping[str, str]) -> Driver:
        """The student's classes are moved to the default package, so the tests follow them."""
        types = {PurePosixPath(name).stem for name in (*self.handed_in, *self.files)}
        code = code_only("\n".join(self.files.values()))
        packages = {package_of(text) for text in self.files.values()} - {""}
        packages |= {
            *re.findall(rf"\bimport\s+(?:static\s+)?([a-z\d_.]+)\.(?:{'|'.join(types)}|\*)[.;]", code)
        }
        packages -= {
            each
            for each in packages
            if re.match(r"(?:javax?|junit|org\.(?:junit|hamcrest|assertj|mockito))\b", each)
        }
        bound = {name: in_default_package(text, packages, types) for name, text in files.items()}
        own = "|".join(PurePosixPath(name).stem for name in self.handed_in)
        given = {
            name: text
            for name, text in bound.items()
            if not (self.is_used_by(text) or re.search(rf"\b(?:{own})\b", code_only(text)))
        }
        runner, entry = shipped("java/test_driver"), "DeckgraderTests"
        fallback = Driver(given, runner, entry, libraries=self._jars)
        return Driver(bound, runner, entry, libraries=self._jars, fallback=fallback)

    def selector(self, test: UnitTest) -> str:
        """Its class and method, and then each class that runs it."""
        *classes, method = test.name.split(".")
        heirs = ["$".join(classes)]
        code = code_only("\n".join(self.files.values()))
        for parent in heirs:  # which grows
            heirs += re.findall(rf"\bclass\s+(\w+)[^{{;]*?\bextends\s+{re.escape(parent)}\b", code)
        return "\t".join((heirs[0], method, *heirs))

    @property
    def _jars(self) -> tuple[str, ...]:
        own = [str(path) for name, path in self.data.items() if name.endswith(".jar")]
        whole = [jar for jar in own if "junit-platform-console-standalone" in jar]
        return tuple(dict.fromkeys((*(whole or (str(JAR_FOLDER / f"{name}.jar") for name in JARS)), *own)))


def _members(text: str) -> Iterator[tuple[tuple[str, ...], str, Helper, bool]]:
    """Each method and field: the classes around it, the text before its body, and whether it is off."""
    code = code_only(text)

    def within(
        start: int, end: int, classes: tuple[str, ...], are_disabled: bool
    ) -> Iterator[tuple[tuple[str, ...], str, Helper, bool]]:
        for member in _MEMBER.finditer(without_nested(code[start:end])):
            head = member[0].partition("{")[0]
            first = start + member.end() - len(member[0].lstrip())
            is_disabled = are_disabled or bool(_DISABLED.search(head))
            plain = _ANNOTATION.sub("", head)
            if named := re.search(r"\b(?:class|interface)\s+(\w+)", plain):
                opening = start + member.start() + len(head)
                yield from within(
                    opening + 1, block_end(code, opening) - 1, (*classes, named[1]), is_disabled
                )
            elif classes and (named := re.search(r"(\w+)\s*[(=]", plain)):
                helper = Helper(named[1], with_comments_above(text, first), start + member.end())
                yield classes, head, helper, is_disabled

    return within(0, len(code), (), False)
