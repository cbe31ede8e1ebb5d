"""Writes the zip file. It holds the product itself, so that the image needs no release of it."""

import io
import re
import sys
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path

import msgspec

import grader
import reference
from grader.digests import files_under
from grader.gradescope.course import COURSE_FILE, Course, Settings
from grader.gradescope.results import unscored
from grader.languages.registry import LANGUAGES
from grader.model.messages import msg
from grader.resources import DATA
from grader.rubric.bundle import Bundle, pack
from grader.rubric.discovery import ENTRY_POINTS, built_in_assignments, is_path
from grader.rubric.rubric import Rubric
from grader.sandbox.unconfined import Unconfined

# As the wheel has them, so the sample solutions stay out.
DATA_PATHS = ("rubrics", "reports", "fixtures/decks", "pyproject.toml", "requirements.lock")
# Of Gradescope's time limit. The rest is for starting the container and collecting the results.
SHARE_OF_TIME = 0.95
SCRIPTS = ("setup.sh", "run_autograder")
PACKED_AT = (2000, 1, 1, 0, 0, 0)


def autograder_zip(rubric: Rubric, settings: Settings, requirements: Iterable[str]) -> bytes:
    unfinished = unscored(msg("The autograder was stopped before it finished."), settings)
    bundle = _with_model(pack(rubric))
    languages = [LANGUAGES[name](Unconfined(), rubric.build) for name in _languages(bundle)]
    extras = rubric.load_assignment().extras()
    requirements = (*requirements, *(each for language in languages for each in language.requirements()))
    requirements += extras.requirements
    fields = {
        "@TOOLCHAINS@": "".join(language.install_script() for language in languages)
        + extras.install_script(),
        "@SECONDS@": f"{settings.minutes * 60 * SHARE_OF_TIME:.1f}",
        "@UNFINISHED@": msgspec.json.encode(unfinished).decode(),
    }
    files = {
        **{name: _script(name, fields) for name in SCRIPTS},
        "requirements.txt": "".join(f"{each}\n" for each in (*_dependencies(), *requirements)).encode(),
        COURSE_FILE: msgspec.json.encode(Course(settings=settings, bundle=bundle)),
        **{f"product/{name}": content for name, content in (_plugin(rubric) | _product()).items()},
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, PACKED_AT)
            member.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _script(name: str, fields: dict[str, str]) -> bytes:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return re.sub("@[A-Z]+@", lambda field: fields[field[0]], text).encode()


def _with_model(bundle: Bundle) -> Bundle:
    """So that `setup.sh` can confirm full marks with the image's own compilers."""
    if (model := bundle.rubric.model) is None:
        return bundle
    files = {str(file): file.read_bytes() for file in files_under(Path(model))}
    return replace(bundle, files=bundle.files | files, named=bundle.named | {model})


def _languages(bundle: Bundle) -> list[str]:
    """The students', and those of the course's own programs."""
    return [
        name
        for name, language in LANGUAGES.items()
        if name in bundle.rubric.languages or any(file.endswith(language.suffixes) for file in bundle.files)
    ]


def _dependencies() -> list[str]:
    project = (DATA / "pyproject.toml").read_text(encoding="utf-8")
    return re.findall(r'"(.+)"', project.partition("\ndependencies = [")[2].partition("\n]")[0])


def _product() -> dict[str, bytes]:
    files = _package(grader.__name__) | _package(reference.__name__)
    for file in (file for path in DATA_PATHS for file in files_under(DATA / path)):
        files[f"grader/data/{file.relative_to(DATA).as_posix()}"] = file.read_bytes()
    return files


def _plugin(rubric: Rubric) -> dict[str, bytes]:
    """An assignment that is installed here, with enough of an installation for it to be found there."""
    if is_path(rubric.assignment) or rubric.assignment in built_in_assignments():
        return {}
    entry = entry_points(group=ENTRY_POINTS)[rubric.assignment]
    record = "course_assignment-0.dist-info"
    return {
        **_package(entry.module.partition(".")[0]),
        f"{record}/METADATA": b"Metadata-Version: 2.1\nName: course-assignment\nVersion: 0\n",
        f"{record}/entry_points.txt": f"[{ENTRY_POINTS}]\n{entry.name} = {entry.value}\n".encode(),
    }


def _package(name: str) -> dict[str, bytes]:
    """The files of an imported package or module, by their paths from where it is imported."""
    module = sys.modules[name]
    roots = map(Path, getattr(module, "__path__", None) or [module.__file__ or ""])
    return {
        file.relative_to(root.parent).as_posix(): file.read_bytes()
        for root in roots
        for file in files_under(root)
    }
