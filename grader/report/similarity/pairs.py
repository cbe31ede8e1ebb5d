"""Which programs share passages, found without comparing every one with every other."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from grader.report.similarity.fingerprints import RUN, Prints, Starter, Work, prints_of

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
    left: Prints  # always a student's
    right: Prints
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
    prints = [prints_of(work, starter) for work in sorted(works, key=lambda work: not work.known)]
    pairs = (compare(prints[left], prints[right]) for left, right in sorted(set(_candidates(prints))))
    listed = [pair for pair in pairs if pair.share >= THRESHOLD and pair.words >= FEWEST_WORDS]
    return sorted(listed, key=lambda pair: (-pair.share, -pair.words))


def compare(left: Prints, right: Prints) -> Pair:
    shared = set(left.hashes).intersection(right.hashes)
    ours, theirs = _covered(left, shared), _covered(right, shared)
    return Pair(
        left, right, ours / (len(left.lines) or 1), theirs / (len(right.lines) or 1), min(ours, theirs)
    )


def _candidates(prints: Sequence[Prints]) -> Iterator[tuple[int, int]]:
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


def _covered(prints: Prints, shared: set[int]) -> int:
    """How many words lie in a shared run."""
    starts = [at for at, run in enumerate(prints.hashes) if run in shared]
    return sum(
        min(RUN, after - at) for at, after in zip(starts, [*starts[1:], len(prints.lines)], strict=False)
    )


def _file_at(prints: Prints, word: int) -> tuple[str, int]:
    """The file that holds a word, and where its words end."""
    starts = [start for start, _ in prints.files] + [len(prints.lines)]
    after = bisect_right(starts, word)
    return prints.files[after - 1][1], starts[after]


def _span(prints: Prints, start: int, length: int) -> Span:
    return Span(_file_at(prints, start)[0], prints.lines[start], prints.lines[start + length - 1])
