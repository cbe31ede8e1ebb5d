"""Shows a program the installed packages that a rubric lists, and no others."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grader.cache import built_once
from grader.languages.base import MissingToolchain
from grader.model.messages import msg

# Numeric libraries would start a thread for each core, and run into the limits.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Packages:
    versions: tuple[str, ...]  # of those asked for, as `name==version`
    paths: tuple[Path, ...]  # their top-level files and folders, and those of all that they require

    @property
    def modules(self) -> set[str]:
        return {path.name.partition(".")[0] for path in self.paths}

    def linked(self) -> Path:
        """A folder for PYTHONPATH."""

        def link(folder: Path) -> None:
            for path in {path.name: path for path in self.paths}.values():
                (folder / path.name).symlink_to(path)

        return built_once("python-packages", repr(self), link)


@cache
def installed(wanted: tuple[str, ...]) -> Packages:
    """`wanted` are requirements, as pip takes them."""
    from importlib import metadata

    from packaging.requirements import InvalidRequirement, Requirement

    def needs(lines: Iterable[str], extras: Iterable[str]) -> list[Requirement]:
        return [
            each
            for each in map(Requirement, lines)
            if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("", *extras))
        ]

    try:
        queue = needs(wanted, ())
    except InvalidRequirement as error:
        raise MissingToolchain(
            msg(
                "The rubric's `build.packages` must list names as pip takes them, such as numpy>=2: {error}",
                error=str(error).partition("\n")[0],
            )
        ) from None
    asked, versions, paths = len(queue), [], set[Path]()
    for number, requirement in enumerate(queue):  # which grows by what each requires
        found = next(iter(metadata.distributions(name=requirement.name)), None)
        if found is None or (number < asked and not requirement.specifier.contains(found.version, True)):
            raise MissingToolchain(
                msg(
                    "The Python package {package} is needed, and is not installed beside the grader. "
                    "Run: pip install '{package}'",
                    package=f"{requirement.name}{requirement.specifier}",
                )
            )
        versions.append(f"{requirement.name}=={found.version}")
        tops = {file.parts[0] for file in found.files or ()} - {"..", "__pycache__"}
        paths |= {Path(str(found.locate_file(top))).resolve() for top in tops}
        queue += [each for each in needs(found.requires or (), requirement.extras) if each not in queue]
    return Packages(tuple(versions[:asked]), tuple(sorted(path for path in paths if path.exists())))
