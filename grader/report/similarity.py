"""Finds submissions that share passages. It informs a person, and never changes a score.

A program's fingerprints are the hashes of every run of `RUN` words that is not starter code.
"""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import sub
from pathlib import Path
from zlib import crc32

import reference
from grader.digests import files_under
from grader.languages.registry import syntax_of
from grader.resources import DATA
from grader.rubric.rubric import Rubric

RUN = 20
STARTER_RUN = 8
# Beyond this a file is a generated table, and would only cost time.
LONGEST_FILE = 200_000
# Only a checkout has these.
SAMPLES = DATA / "fixtures" / "submissions"
# A pair is listed when this share of either program is in the other, and that is this many words.
THRESHOLD = 0.5
FEWEST_WORDS = 100
# Candidates come from one fingerprint in SAMPLING, each of which points at its first FAN_OUT holders only.
# So the work is linear in the class, and a ring of any size still shows, around its first members.
SAMPLING = 4
FAN_OUT = 8
CANDIDATES = 4
WIDEST_GAP = 5  # lines between two matches that are shown as one passage


@dataclass(frozen=True)
class Work:
    name: str
    sources: Mapping[str, str]
    known: bool = False  # a model, a sample or the reference, rather than a student's


@dataclass(frozen=True)
class Fingerprints:
    work: Work
    hashes: "array[int]"  # of the run that starts at each word
    lines: "array[int]"  # of each word
    files: list[tuple[int, str]]  # where each file's words start


class Starter:
    """What everyone was given."""

    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        words = [list(syntax.lexer.tokens(text)) for file, text in files if (syntax := syntax_of(file))]
        # The interface's names can't be changed, so they tell programs apart. Short ones are mere locals.
        self.names = {word for file in words for word, named, _ in file if named and len(word) > 2}
        self.runs = {run for file in words for run in _runs([word for word, _, _ in file], STARTER_RUN)}

    def removed_from(self, words: list[tuple[str, bool, int]]) -> list[tuple[str, bool, int]]:
        given = bytearray(len(words))
        for at, run in enumerate(_runs([word for word, _, _ in words], STARTER_RUN)):
            if run in self.runs:
                given[at : at + STARTER_RUN] = b"\1" * STARTER_RUN
        return [word for word, is_given in zip(words, given, strict=True) if not is_given]


def fingerprints_of(work: Work, starter: Starter) -> Fingerprints:
    codes: list[int] = []
    lines, files = array("I"), []
    for file, text in sorted(work.sources.items()):
        if syntax := syntax_of(file):
            files.append((len(codes), file))
            for word, named, line in starter.removed_from(list(syntax.lexer.tokens(text[:LONGEST_FILE]))):
                renamable = named and word not in starter.names
                # Unlike a string's hash, an integer's is the same in every process.
                codes.append(0 if renamable else crc32(word.encode(errors="replace")))
                lines.append(line)
    return Fingerprints(work, array("q", map(hash, _runs(codes, RUN))), lines, files)


def _runs(words: list[str] | list[int], length: int) -> Iterable[tuple[object, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def starter_files(rubric: Rubric) -> list[tuple[str, str]]:
    assignment = rubric.load_assignment()
    return [file for language in assignment.files() for file in assignment.starter(language).items()]


def known_works(rubric: Rubric) -> list[Work]:
    """The solutions that a student could have had without a classmate."""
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


@dataclass(frozen=True)
class Span:
    file: str
    first: int
    last: int

    def leads_to(self, other: "Span") -> bool:
        return self.file == other.file and self.first <= other.first <= self.last + WIDEST_GAP


@dataclass(frozen=True)
class Passage:
    left: Span
    right: Span
    matches: tuple[tuple[int, int], ...]  # for each shared word, its line on each side

    def joined_to(self, later: "Passage") -> "Passage":
        left = Span(self.left.file, self.left.first, later.left.last)
        right = Span(self.right.file, self.right.first, max(self.right.last, later.right.last))
        return Passage(left, right, self.matches + later.matches)

    def matched_lines(self) -> tuple[set[int], set[int]]:
        return {ours for ours, _ in self.matches}, {theirs for _, theirs in self.matches}

    def rows(self) -> Iterator[tuple[int | None, int | None]]:
        """Every line of both spans. Two that are each other's best match lie side by side; None is a gap."""
        left, right = self.left.first, self.right.first
        ranked = sorted(words := Counter(self.matches), key=words.__getitem__)
        best_right, best_left = dict(ranked), {theirs: ours for ours, theirs in ranked}
        for ours, theirs in sorted(best_right.items()):
            if best_left[theirs] == ours and theirs >= right:
                yield from zip_longest(range(left, ours), range(right, theirs))
                yield ours, theirs
                left, right = ours + 1, theirs + 1
        yield from zip_longest(range(left, self.left.last + 1), range(right, self.right.last + 1))


@dataclass(frozen=True)
class Pair:
    left: Fingerprints  # always a student's
    right: Fingerprints
    left_share: float
    right_share: float
    words: int

    @property
    def share(self) -> float:
        return max(self.left_share, self.right_share)

    def passages(self) -> list[Passage]:
        passages: list[Passage] = []
        for match in self._matches():
            if (
                passages
                and passages[-1].left.leads_to(match.left)
                and passages[-1].right.leads_to(match.right)
            ):
                match = passages.pop().joined_to(match)
            passages.append(match)
        return passages

    def _matches(self) -> Iterator[Passage]:
        """Each stretch of the left program, with the longest stretch of the right that matches it."""
        ours, theirs = self.left.hashes, self.right.hashes
        places = defaultdict(list)
        for at, run in enumerate(theirs):
            places[run].append(at)
        start = 0
        while start < len(ours):
            matches = ((self._length(start, at), -at) for at in places.get(ours[start], ())[:FAN_OUT])
            length, other = max(matches, default=(0, 0))
            if length:
                lines = zip(self.left.lines[start : start + length], self.right.lines[-other:], strict=False)
                spans = _span(self.left, start, length), _span(self.right, -other, length)
                yield Passage(*spans, tuple(lines))
            start += length or 1

    def _length(self, start: int, other: int) -> int:
        """In words, and within one file on each side."""
        ours, theirs = self.left.hashes, self.right.hashes
        runs, most = 0, min(len(ours) - start, len(theirs) - other)
        while runs < most and ours[start + runs] == theirs[other + runs]:
            runs += 1
        return min(
            runs + RUN - 1, _file_at(self.left, start)[1] - start, _file_at(self.right, other)[1] - other
        )


def similar_pairs(works: Sequence[Work], starter: Starter) -> list[Pair]:
    """The most alike first."""
    prints = [fingerprints_of(work, starter) for work in sorted(works, key=lambda work: not work.known)]
    pairs = (compare(prints[left], prints[right]) for left, right in sorted(set(_candidates(prints))))
    listed = [pair for pair in pairs if pair.share >= THRESHOLD and pair.words >= FEWEST_WORDS]
    return sorted(listed, key=lambda pair: (-pair.share, -pair.words))


def compare(left: Fingerprints, right: Fingerprints) -> Pair:
    shared = set(left.hashes).intersection(right.hashes)
    ours, theirs = _covered(left, shared), _covered(right, shared)
    return Pair(
        left, right, ours / (len(left.lines) or 1), theirs / (len(right.lines) or 1), min(ours, theirs)
    )


def _candidates(prints: Sequence[Fingerprints]) -> Iterator[tuple[int, int]]:
    """Each student's program with the earlier ones, known solutions first, that it shares most with."""
    holders: dict[int, tuple[int, ...]] = {}
    for index, each in enumerate(prints):
        votes: Counter[int] = Counter()
        for run in {run for run in each.hashes if run % SAMPLING == 0}:
            earlier = holders.get(run, ())
            votes.update(earlier)
            if len(earlier) < FAN_OUT:
                holders[run] = (*earlier, index)
        if not each.work.known:
            ranked = [other for other, _ in votes.most_common()]
            known = [other for other in ranked if prints[other].work.known]
            yield from ((index, other) for other in (*ranked[:CANDIDATES], *known[:2]))


def _covered(prints: Fingerprints, shared: set[int]) -> int:
    """How many words lie in a shared run."""
    starts = [at for at, run in enumerate(prints.hashes) if run in shared]
    gaps = map(sub, [*starts[1:], len(prints.lines)], starts)
    return sum([gap if gap < RUN else RUN for gap in gaps])


def _file_at(prints: Fingerprints, word: int) -> tuple[str, int]:
    """The file that holds a word, and where its words end."""
    starts = [start for start, _ in prints.files] + [len(prints.lines)]
    after = bisect_right(starts, word)
    return prints.files[after - 1][1], starts[after]


def _span(prints: Fingerprints, start: int, length: int) -> Span:
    return Span(_file_at(prints, start)[0], prints.lines[start], prints.lines[start + length - 1])
