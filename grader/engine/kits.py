"""What a course hands to its students, and the archive that they hand back."""

import gzip
import io
import tarfile
from collections.abc import Mapping

import yaml
from msgspec.structs import replace

from grader.assignments.base import Handout
from grader.errors import UsageError
from grader.rubric.bundle import ruled_paths
from grader.rubric.decks import own_deck_files, read_deck
from grader.rubric.discovery import is_path
from grader.rubric.rubric import TOURNAMENT_ITEM, Rubric, plain
from grader.yaml_files import did_you_mean

# Archives of the same files are the same bytes. Some tools balk at a date of 0, so it is 1 January 2000.
PACKED_AT = 946_684_800


def kit_files(rubric: Rubric, language: str | None) -> dict[str, bytes]:
    language = language or rubric.languages[0]
    if language not in rubric.languages:
        raise UsageError(
            f"this rubric has no kit in `{language}`; {did_you_mean(language, rubric.languages)}"
        )
    points = {name: item.points for name, item in rubric.items.items()}
    handout = Handout(rubric.title, rubric.build, points, rubric.open_rules, rubric.public_name)
    files = {name: text.encode() for name, text in rubric.load_assignment().kit(language, handout).items()}
    return {**students_rubric(rubric), **files}


def students_rubric(rubric: Rubric) -> dict[str, bytes]:
    """A course's rubric and decks for the self-check, without what is hidden.

    Nothing is given for one that names the course's own files, since those may hold a solution.
    """
    if rubric.is_built_in or is_path(rubric.assignment):
        return {}
    public = rubric.public()
    own = [read_deck(file, public) for file in own_deck_files(public)]
    if portable := public.load_assignment().portable_rules(public.seed, own):
        public = replace(public, rules=plain(portable), decks=())
    if ruled_paths(public):
        return {}
    decks = {
        f"decks/{number}_{file.name}": file.read_bytes()
        for number, file in enumerate(own_deck_files(public), 1)
    }
    stated = {key: value for key, value in plain(public).items() if value and key not in ("source", "hidden")}
    stated["items"].pop(TOURNAMENT_ITEM, None)
    stated["decks"] = list(decks)
    return {rubric.public_name: yaml.safe_dump(stated, allow_unicode=True, sort_keys=False).encode(), **decks}


def archive(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), PACKED_AT
            tar.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=PACKED_AT)
