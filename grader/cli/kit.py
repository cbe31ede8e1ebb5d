from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grader.cli.options import DEFAULT_RUBRIC, RubricName
from grader.model.errors import UsageError


def kit(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the kit.")],
    rubric_name: RubricName = DEFAULT_RUBRIC,
    language: Annotated[
        str | None, Option("--language", metavar="NAME", help="[default: the assignment's first]")
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite files that differ from the kit's.")] = False,
) -> None:
    """Write the starter files and the handout that students get."""
    from grader.engine.kits import kit_files
    from grader.gradebook.store import write_atomically
    from grader.rubric.loading import load_rubric

    rubric = load_rubric(rubric_name, public=True)
    files = {folder / name: content for name, content in kit_files(rubric, language).items()}
    if Path(rubric.source) in map(Path.resolve, files):
        raise UsageError(f"the kit would overwrite {rubric_name} with its public part; name another folder")
    changed = [file for file, content in files.items() if file.is_file() and file.read_bytes() != content]
    if changed and not force:
        raise UsageError(
            f"{changed[0]} differs from the kit's; name another folder, or overwrite it with --force"
        )
    for file, content in files.items():
        write_atomically(file, content)
        print(file)
