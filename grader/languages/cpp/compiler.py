"""Finds a g++ and learns where it keeps its parts."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from grader.cache import built_once
from grader.languages.base import MissingToolchain
from grader.model.errors import UsageError
from grader.model.messages import msg

# Flags that only some compilers know, and that are passed wherever they are known.
AS_IN_GXX48 = (
    "-Werror=c++17-extensions",
    "-Werror=c++20-extensions",
    "-fno-extended-identifiers",
    "-fstrong-eval-order=none",
    "-fno-unreachable-traps",
    "-fno-strict-return",
    "-fno-stack-protector",
    "-fno-pie",
    "-fdiagnostics-column-unit=byte",
    "-fmax-errors=50",
)
QUICK_LINKING = ("-fuse-ld=gold", "-fno-use-linker-plugin", "-no-pie")
_SYSTEM_LIBRARY = ("-Wl,--no-as-needed", "-l:libstdc++.so.6")
ENVIRONMENT = {"LC_ALL": "C", "CCACHE_DISABLE": "1"}


class Compiler(msgspec.Struct, frozen=True):
    path: str
    identity: str  # changes whenever the compiler does
    family: str
    version: str
    folders: tuple[str, ...]  # that it and its programs need to read
    library_folder: str | None  # of its own libstdc++
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    readelf: str | None
    objcopy: str | None
    addr2line: str | None
    environment: dict[str, str]

    @property
    def is_gxx48(self) -> bool:
        return self.family == "g++" and self.version.startswith("4.8.")

    @property
    def readable(self) -> tuple[Path, ...]:
        return tuple(map(Path, self.folders))


def find_compiler(named: Path | None, prefer_gxx48: bool = True) -> Compiler:
    """The named compiler, else a g++ 4.8 on the PATH, else whatever `g++` is."""
    if named:
        path = shutil.which(named.expanduser())
        if not path:
            raise UsageError(
                msg(
                    "--compiler: {named} is not a program; name a g++, such as /usr/bin/g++", named=str(named)
                )
            )
        return inspect(path)
    names = ("g++-4.8", "g++48", "g++") if prefer_gxx48 else ("g++",)
    if path := next(filter(None, map(shutil.which, names)), None):
        return inspect(path)
    raise MissingToolchain(msg("C++ needs g++, which is not installed. Install the package g++."))


def inspect(path: str, dialect: str = "c++") -> Compiler:
    """`dialect` is what its -x option takes."""
    path = os.path.abspath(path)
    status = os.stat(path)
    identity = f"{path} {os.path.realpath(path)} {status.st_size} {status.st_mtime_ns}"

    def record(folder: Path) -> None:
        (folder / "compiler.json").write_bytes(msgspec.json.encode(_probe(path, dialect, identity, folder)))

    key = repr(
        (identity, dialect, Compiler.__struct_fields__, AS_IN_GXX48, QUICK_LINKING, shutil.which("ld.gold"))
    )
    return msgspec.json.decode(
        (built_once("compiler", key, record) / "compiler.json").read_bytes(), type=Compiler
    )


def _probe(path: str, dialect: str, identity: str, scratch: Path) -> Compiler:
    """This runs outside the sandbox, on no student's code, to learn what the sandbox must let in."""

    environment = dict(ENVIRONMENT)
    complaints: list[str] = []
    as_source, is_c = f"-x{dialect}", dialect == "c"

    def ask(*arguments: str, source: str = "") -> str | None:
        try:
            run = subprocess.run(
                [path, *arguments],
                input=source.encode(),
                capture_output=True,
                cwd=scratch,
                env={**environment, "PATH": os.environ.get("PATH", os.defpath)},
                timeout=120,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        complaints[:] = run.stderr.decode(errors="replace").splitlines()
        return None if run.returncode else run.stdout.decode(errors="replace").strip()

    def links(*flags: str) -> bool:
        source = "int main(void) { return 0; }" if is_c else "int main() { delete new int; }"
        return ask(*flags, as_source, "-", "-o", "probe", source=source) is not None

    def program(name: str) -> str | None:
        return shutil.which(ask(f"-print-prog-name={name}") or name)

    def predefined() -> dict[str, str]:
        return dict(re.findall(r"#define (\w+) (.*)", ask(as_source, "-E", "-dM", "-") or ""))

    own_libraries = []
    if not (macros := predefined()):
        # Unpacked from a distribution's packages, it looks for its shared libraries in the system's folders.
        own_libraries = _library_folders(Path(path).resolve().parent.parent)
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(own_libraries)
        macros = predefined()
    if ("__GNUC__" if is_c else "__GNUG__") not in macros:
        cause = f" ({complaints[0][-300:]})" if complaints else ""
        raise UsageError(
            msg(
                "{path} is not a working {language} compiler{cause}; see docs/compilers.md",
                path=path,
                language=dialect.upper(),
                cause=cause,
            )
        )
    family = "clang++" if "__clang__" in macros else "g++"
    parts = ("__clang_major__", "__clang_minor__", "__clang_patchlevel__")
    if family == "g++":
        parts = ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")

    if is_c:
        family = {"g++": "gcc", "clang++": "clang"}[family]
    with ThreadPoolExecutor() as pool:
        answers = pool.map(
            lambda flag: ask("-Werror", flag, as_source, "-E", "-"), () if is_c else AS_IN_GXX48
        )
    compile_flags = tuple(flag for flag, said in zip(AS_IN_GXX48, answers, strict=False) if said is not None)
    link_flags = QUICK_LINKING if links(*QUICK_LINKING) else tuple(filter(links, QUICK_LINKING))
    if not link_flags and not links():
        raise UsageError(
            msg(
                "{path} cannot link {language}; install binutils and the C library's headers{hint}",
                path=str(path),
                language=dialect.upper(),
                hint="" if is_c else msg(", and name g++, not gcc"),
            )
        )

    library = Path(ask("-print-file-name=libstdc++.so") or "")
    library_folder = str(library.resolve().parent) if library.is_absolute() else None
    # Unpacked without its libstdc++.so.6, it would link a static copy, whose functions we can't replace.
    if not library_folder and links(*link_flags, *_SYSTEM_LIBRARY):
        link_flags += _SYSTEM_LIBRARY
    (scratch / "probe").unlink(missing_ok=True)
    installed = re.match(r"install: (.*)", ask("-print-search-dirs") or "")
    folders = [path, os.path.realpath(path), library_folder, ask("-print-sysroot"), *own_libraries]
    if installed and len(parents := Path(installed[1]).resolve().parents) > 3:
        # It is PREFIX/lib/gcc/TARGET/VERSION. The prefix itself may be somebody's home, so it stays shut.
        parts_of_prefix = ("bin", "include", "lib", "lib64", "libexec", parents[0].name)
        folders += [str(parents[3] / part) for part in parts_of_prefix]
    present = (os.path.normpath(folder) for folder in folders if folder and os.path.exists(folder))
    return Compiler(
        path=path,
        identity=identity,
        family=family,
        version=".".join(macros[part] for part in parts),
        folders=tuple(dict.fromkeys(folder for folder in present if folder != "/")),
        library_folder=library_folder,
        compile_flags=compile_flags,
        link_flags=link_flags,
        readelf=program("readelf"),
        objcopy=program("objcopy"),
        addr2line=program("addr2line"),
        environment=environment,
    )


def _library_folders(prefix: Path) -> list[str]:
    """Where Debian's and Red Hat's packages put shared libraries, under the `usr` that is `prefix`."""
    return [
        str(folder) for pattern in ("lib64", "lib/*-linux-gnu*") for folder in sorted(prefix.glob(pattern))
    ]
