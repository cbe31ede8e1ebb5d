"""Records passed and failed checks, and drops the failures that the driver's own help caused."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.model.findings import Field
from grader.model.messages import Message

# With this many right answers unaided, a kind of question is known to be within the student's powers.
PROVEN = 10
PROVEN_FOR_ONE_SITUATION = 3
DISTORTION = 0.1


@dataclass(slots=True)
class Failure:
    item: str
    game: TracedGame
    index: int  # of the step
    summary: Message
    fields: tuple[Field, ...] = ()
    seats: tuple[int, ...] = (0,)  # whose cards matter
    # Checks of one item in one channel are alike enough to be compared with each other.
    channel: Hashable = None
    unreadable: bool = False
    twin: TracedGame | None = None  # the game that it differs from
    step: Step = field(init=False)
    section: str = field(init=False)

    def __post_init__(self) -> None:
        self.step, self.section = self.game.steps[self.index], self.item.partition(".")[0]


def compared(name: Message, expected: object, observed: object) -> Field:
    return Field(name, str(expected), str(observed), str(expected) != str(observed))


@dataclass
class CheckLog:
    harmless_aid: int = 0  # help that has been shown to change no answer
    chose_a_leader: bool = False  # some right leader was not the first living seat
    failures: list[Failure] = field(default_factory=list)
    # By item, channel and whether the driver had helped; and then by the case's situation.
    passes: defaultdict[tuple[str, Hashable, bool], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    answers: defaultdict[str, set[Hashable]] = field(default_factory=lambda: defaultdict(set))

    def passed(
        self, item: str, game: TracedGame, aid: int, answer: Hashable, channel: Hashable = None
    ) -> None:
        self.passes[item, channel, aid & ~self.harmless_aid > 0][game.case.tag] += 1
        self.answers[item].add(answer)

    def failed(self, failure: Failure) -> None:
        self.failures.append(failure)

    def passes_by_item(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for (item, *_), situations in self.passes.items():
            counts[item] += situations.total()
        return counts

    def trusted_failures(self) -> list[Failure]:
        """Repairing a deal or reviving the user can make right code look wrong.

        So a failure after such help is dropped if the same question was answered rightly without
        it, and all of a section's are dropped if the help is seen to spoil answers there.
        """
        harmful = ~self.harmless_aid
        after_help = [failure for failure in self.failures if failure.step.aid & harmful]
        if not after_help:
            return self.failures
        wrong_unaided = {failure.item for failure in self.failures if not failure.step.aid & harmful}
        unaided = {
            (item, channel): situations
            for (item, channel, aided), situations in self.passes.items()
            if not aided and item not in wrong_unaided
        }
        proven = {kind for kind, situations in unaided.items() if situations.total() >= PROVEN}
        right: Counter[str] = Counter()
        for (item, channel, aided), situations in self.passes.items():
            if aided and (item, channel) in proven:
                right[item.partition(".")[0]] += situations.total()
        wrong = Counter(f.section for f in after_help if (f.item, f.channel) in proven)
        spoilt = {
            section for section, count in wrong.items() if count >= DISTORTION * (count + right[section])
        }

        def trusted(failure: Failure) -> bool:
            situations = unaided.get((failure.item, failure.channel))
            settled = situations and situations[failure.game.case.tag] >= PROVEN_FOR_ONE_SITUATION
            return not (settled or failure.section in spoilt)

        return [failure for failure in self.failures if not failure.step.aid & harmful or trusted(failure)]
