"""What a course hands to its students, and the archive that they hand back."""

import gzip
import io
import tarfile
from collections.abc import Mapping

import yaml
from msgspec.structs import replace

from grader.formats.yaml_files import parse_yaml
from grader.judging.assignment import Handout
from grader.model.errors import UsageError, did_you_mean
from grader.model.messages import msg
from grader.rubric.bundle import ruled_paths
from grader.rubric.decks import own_deck_files, read_deck
from grader.rubric.discovery import is_path
from grader.rubric.rubric import TOURNAMENT_ITEM, Rubric, plain
from grader.rubric.terms import terms_of

# Archives of the same files are the same bytes. Some tools balk at a date of 0, so it is 1 January 2000.
PACKED_AT = 946_684_800


def kit_files(rubric: Rubric, language: str | None) -> dict[str, bytes]:
    language = language or rubric.languages[0]
    if language not in rubric.languages:
        raise UsageError(
            msg(
                "this rubric has no kit in `{language}`; {hint}",
                language=language,
                hint=did_you_mean(language, rubric.languages),
            )
        )
    points = {name: item.points for name, item in rubric.items.items()}
    handout = Handout(
        rubric.title, rubric.build, points, rubric.open_rules, rubric.public_name, terms_of(rubric)
    )
    kit = rubric.load_assignment().kit(language, handout)
    files = {name: data.encode() if isinstance(data, str) else data for name, data in kit.items()}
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
    if in_kit := public.load_assignment().rules_in_kit():
        public = replace(public, rules=plain(in_kit))
    elif ruled_paths(public):
        return {}
    decks = {
        f"decks/{number}_{file.name}": file.read_bytes()
        for number, file in enumerate(own_deck_files(public), 1)
    }
    stated = {key: value for key, value in plain(public).items() if value and key not in ("source", "hidden")}
    stated["items"].pop(TOURNAMENT_ITEM, None)
    stated["decks"] = list(decks)
    return {rubric.public_name: _as_yaml(stated, rubric.public_name), **decks}


def _as_yaml(value: object, name: str) -> bytes:
    """Text that spans lines, or holds a space that a reader of YAML would mend, is written with escapes."""

    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
            return super().represent_scalar(tag, value, style if value.isprintable() else '"')

    text = yaml.dump(value, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=1 << 30)
    text = text.replace("\xa0", r"\u00a0").replace("\u3000", r"\u3000")
    parse_yaml(text, f"the kit's copy of {name}")  # one that is too large would fail for every student
    return text.encode()


def archive(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), PACKED_AT
            tar.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=PACKED_AT)
