"""The code that a student could have had without a classmate: the starter, and published solutions."""

from pathlib import Path

import reference
from grader.resources import DATA
from grader.rubric.discovery import files_under
from grader.rubric.rubric import Rubric
from grader.similarity.prints import Work
from grader.similarity.tokens import is_source

# Only a checkout has these.
SAMPLES = DATA / "fixtures" / "submissions"


def starter_files(rubric: Rubric) -> list[tuple[str, str]]:
    assignment = rubric.load_assignment()
    return [file for language in assignment.files() for file in assignment.starter(language).items()]


def known_works(rubric: Rubric) -> list[Work]:
    folders = {"reference/": Path(reference.__file__).parent}
    if rubric.model:
        folders[f"model: {Path(rubric.model).name}"] = Path(rubric.model)
    for sample in sorted((SAMPLES / Path(rubric.assignment).name / "solutions").glob("*")):
        folders[f"solutions/{sample.name}"] = sample
    return [Work(name, read_sources(path), known=True) for name, path in folders.items()]


def read_sources(path: Path) -> dict[str, str]:
    """Of a folder, or one file. Encodings matter little, as comments and strings are not compared."""
    root = path if path.is_dir() else path.parent
    return {
        file.relative_to(root).as_posix(): file.read_text(encoding="utf-8-sig", errors="replace")
        for file in files_under(path)
        if is_source(file.name) and file.is_file()
    }
