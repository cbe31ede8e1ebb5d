"""Finds the assignment that a rubric names: built in, at a path, or installed as an entry point."""

import hashlib
import pkgutil
import sys
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import grader.assignments
from grader.digests import files_under
from grader.judging.assignment import Assignment
from grader.model.errors import UsageError, described
from grader.model.messages import msg

ENTRY_POINTS = "deckgrader.assignments"


def is_path(name: str) -> bool:
    return "/" in name or name.endswith(".py")


@cache
def assignment_class(name: str) -> type[Assignment[Any, Any]]:
    if is_path(name):
        found = _at_path(Path(name))
    elif name in _built_in_modules():
        found = import_module(f"grader.assignments.{name}")
    else:
        found = _installed(name)
    found = getattr(found, "ASSIGNMENT", found)
    if not (isinstance(found, type) and issubclass(found, Assignment)):
        raise UsageError(
            msg("`{name}` is not an assignment; set ASSIGNMENT in it to a subclass of Assignment", name=name)
        )
    if missing := sorted(found.__abstractmethods__):
        raise UsageError(
            msg(
                "the assignment `{name}` is incomplete; give it {missing}",
                name=name,
                missing=", ".join(missing),
            )
        )
    return found


def code_files(name: str) -> list[Path]:
    """An assignment's own module, or every file of its package."""
    if is_path(name):
        root = Path(name)
    else:
        module = sys.modules[assignment_class(name).__module__]
        root = Path(module.__file__ or "")
        if module.__package__ and module.__package__ != grader.assignments.__name__:
            root = root.parent
    return files_under(root)


def built_in_assignments() -> list[str]:
    """Their folder also holds what they share."""
    modules = {name: import_module(f"grader.assignments.{name}") for name in _built_in_modules()}
    return [name for name, module in modules.items() if hasattr(module, "ASSIGNMENT")]


def _built_in_modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(grader.assignments.__path__)]


def _at_path(path: Path) -> object:
    file = path / "__init__.py" if path.is_dir() else path
    name = "deckgrader_assignment_" + hashlib.sha256(bytes(path)).hexdigest()[:12]
    spec = spec_from_file_location(name, file)
    if not (file.is_file() and spec and spec.loader):
        raise UsageError(
            msg(
                "there is no assignment at {path}; name a .py file, or a folder with __init__.py",
                path=str(path),
            )
        )
    sys.modules[name] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise _broken(str(path), error) from error
    return module


def _installed(name: str) -> object:
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        known = ", ".join(sorted({*built_in_assignments(), *installed.names}))
        raise UsageError(
            msg(
                "there is no assignment `{name}`; write the path of a .py file, or one of: {known}",
                name=name,
                known=known,
            )
        )
    try:
        return installed[name].load()
    except Exception as error:
        raise _broken(name, error) from error


def _broken(name: str, error: Exception) -> UsageError:
    return UsageError(
        msg("the assignment `{name}` can't be loaded: {error}", name=name, error=described(error))
    )
