"""Which files a program may read. Where paths nest, the innermost decides."""

import os
import site
from collections.abc import Iterable, Iterator
from functools import cache
from glob import glob
from pathlib import Path

from grader import resources
from grader.cache import cache_folder
from grader.sandbox.base import Command

# Not all of /usr and /etc: people keep their own things in /usr/src and /usr/local.
_SYSTEM = (
    *("/bin", "/lib*", "/nix/store"),
    *(f"{prefix}/{name}" for prefix in ("/usr", "/usr/local") for name in ("bin", "include", "lib*")),
    *("/usr/share", "/etc/alternatives", "/etc/ld.so.cache", "/etc/java*", "/etc/crypto-policies"),
    *("/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf"),  # Node.js stops if it may not read them
)
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/tty")


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class FilesystemPolicy:
    def __init__(self, command: Command, hidden: Iterable[Path]) -> None:
        self.folder = os.path.realpath(command.folder)
        named = [os.path.abspath(path) for path in (*command.readable, Path(command.argv[0]))]
        named = [path for path in named if path not in _system_paths() and os.path.exists(path)]
        real = {path: _real_path(path) for path in named}
        shown = {*_system_folders(), *real.values()}
        real[os.path.abspath(command.folder)] = self.folder
        self._linked = [path for path, target in real.items() if target != path]
        secret = {*_graders_folders(), *map(os.path.realpath, hidden)} - shown
        # Outer paths first, and only those that change what the ones around them say.
        self.layers: dict[str, bool] = {}
        for path in sorted(shown | secret):
            visible = path in shown
            if visible != self.shows(path) and not inside(path, self.folder) and os.path.exists(path):
                self.layers[path] = visible

    def shows(self, path: str) -> bool:
        while path not in self.layers and path != "/":
            path = path.rpartition("/")[0] or "/"
        return self.layers.get(path, False)

    def links(self) -> dict[str, str]:
        """The symbolic links that lead to what is shown, and that lie outside it."""
        links = dict(_system_links())
        for path in self._linked:
            links.update(_system_links_along(path) if _is_system(path) else _links_along(path))
        return {link: to for link, to in links.items() if not (self.shows(link) or inside(link, self.folder))}


def _is_system(path: str) -> bool:
    """Where such a path leads is looked up once, as every launch names the same few."""
    return path.startswith(_system_prefixes())


def _real_path(path: str) -> str:
    return _system_real_path(path) if _is_system(path) else os.path.realpath(path)


def _links_along(path: str) -> Iterator[tuple[str, str]]:
    reached = "/"
    for name in Path(path).parts[1:]:
        step = os.path.normpath(os.path.join(reached, name))
        if os.path.islink(step):
            yield step, os.path.realpath(step)
            yield from _links_along(os.path.join(reached, os.readlink(step)))
            step = os.path.realpath(step)
        reached = step


@cache
def _system_paths() -> list[str]:
    return [path for pattern in _SYSTEM for path in glob(pattern) if os.path.exists(path)]


@cache
def _system_prefixes() -> tuple[str, ...]:
    return tuple(f"{path}/" for path in _system_paths())


@cache
def _system_real_path(path: str) -> str:
    return os.path.realpath(path)


@cache
def _system_links_along(path: str) -> list[tuple[str, str]]:
    return list(_links_along(path))


@cache
def _system_folders() -> set[str]:
    return set(map(os.path.realpath, _system_paths()))


@cache
def _system_links() -> dict[str, str]:
    return {link: to for path in _system_paths() for link, to in _links_along(path)}


@cache
def _graders_folders() -> set[str]:
    home = Path(resources.__file__).resolve().parents[1]
    folders = (home, home / "grader", home / "reference", cache_folder())
    packages = (*site.getsitepackages(), site.getusersitepackages())
    return {os.path.realpath(path) for path in (*map(str, folders), *packages)}
