"""The code that a student could have had without a classmate: the starter, and published solutions."""

from pathlib import Path

import reference
from grader.digests import files_under
from grader.languages.registry import syntax_of
from grader.report.similarity.fingerprints import Work
from grader.resources import DATA
from grader.rubric.rubric import Rubric

# Only a checkout has these.
SAMPLES = DATA / "fixtures" / "submissions"


def starter_files(rubric: Rubric) -> list[tuple[str, str]]:
    assignment = rubric.load_assignment()
    return [file for language in assignment.files() for file in assignment.starter(language).items()]


def known_works(rubric: Rubric) -> list[Work]:
    known = {"reference/": read_sources(Path(reference.__file__).parent)}
    if rubric.model:
        model = Path(rubric.model)
        known[f"model: {model.name}"] = _model_sources(model, rubric)
    for sample in sorted((SAMPLES / Path(rubric.assignment).name / "solutions").glob("*")):
        known[f"solutions/{sample.name}"] = read_sources(sample)
    return [Work(name, sources, known=True) for name, sources in known.items()]


def read_sources(folder: Path) -> dict[str, str]:
    """Encodings matter little, as comments and strings are not compared."""
    return {
        file.relative_to(folder).as_posix(): file.read_text(encoding="utf-8-sig", errors="replace")
        for file in files_under(folder)
        if syntax_of(file.name)
    }


def _model_sources(model: Path, rubric: Rubric) -> dict[str, str]:
    """It may be an archive, or be absent from this machine, which leaves it out."""
    from grader.intake.opening import open_upload
    from grader.intake.upload import upload_at

    assignment = rubric.load_assignment()
    return open_upload(upload_at(model), assignment.files(), assignment.starter, self_check=True).sources
