"""How often a compiler's verdicts agree with those recorded from a real g++ 4.8.

python benchmarks/stand_in.py FOLDER [--compiler PATH]

FOLDER holds `programs/NAME.cpp`, and `verdicts.tsv` with the columns program, gnu++98 and c++11,
whose values are accept or reject.
"""

import argparse
import csv
import tempfile
from pathlib import Path

from grader.languages.base import Build, Driver, Language
from grader.languages.registry import LANGUAGES, BuildBlock
from grader.sandbox.choose import best_sandbox
from grader.sandbox.unconfined import Unconfined

STANDARDS = ("gnu++98", "c++11")


def build(language: Language, program: Path) -> Build:
    # Not through intake, which would repair the programs that are about encodings.
    text = program.read_bytes().decode(errors="replace")
    with tempfile.TemporaryDirectory() as folder:
        return language.build({program.name: text}, Driver(), Path(folder))


def disagreements(language: Language, folder: Path) -> tuple[int, dict[str, str]]:
    """How many programs there are, and what happened to each whose verdict differs."""
    with (folder / "verdicts.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    differing = {}
    for row in rows:
        built = build(language, folder / "programs" / f"{row['program']}.cpp")
        if (row[language.settings.standard] == "accept") == bool(built.program):
            continue
        warned = any(flag.code == "gxx48_may_refuse" for flag in built.flags)
        if built.program:
            differing[row["program"]] = "accepted, with a warning" if warned else "accepted"
        else:
            differing[row["program"]] = "sent for review" if built.doubt else "refused"
    return len(rows), differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--compiler", type=Path)
    options = parser.parse_args()
    for standard in STANDARDS:
        language = LANGUAGES["cpp"](
            best_sandbox() or Unconfined(), BuildBlock(standard=standard), options.compiler
        )
        count, differing = disagreements(language, options.folder)
        print(f"{language.toolchain()}: agrees on {count - len(differing)} of {count}")
        for name, outcome in differing.items():
            print(f"  {name}: {outcome}")


if __name__ == "__main__":
    main()
