"""The whole examination of one built submission."""

from collections.abc import Iterator, Mapping
from itertools import chain

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import Series, SevenPokerDeck, case_of
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.codes import condition_of
from grader.assignments.seven_poker.explain import Explainer, narrate
from grader.assignments.seven_poker.items import FUNCTIONS, items
from grader.assignments.seven_poker.judge import header
from grader.assignments.seven_poker.judge.attribution import Attribution, by_item
from grader.assignments.seven_poker.judge.games import GamesJudge
from grader.assignments.seven_poker.judge.header import HEADER
from grader.assignments.seven_poker.judge.showdown import strength
from grader.assignments.seven_poker.mistakes.diagnosis import name_mistakes
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.runner import GameRunner
from grader.assignments.seven_poker.thorough import ThoroughRun
from grader.assignments.seven_poker.trace import Trace, events_in
from grader.assignments.seven_poker.verdicts import verdicts
from grader.judging.assignment import Job
from grader.model.findings import Diff, Examination, Finding, Flag, Listing, Verdict
from grader.model.messages import msg
from grader.sandbox.base import Outcome
from reference.seven_poker.rules import Rules


def series_of(deck: SevenPokerDeck, rules: Rules) -> Series:
    return [case_of(game, rules) for game in deck.games]


def warm_up(seed: str, rules: Rules) -> None:
    plan = games_for(seed, rules)
    OutputReader(rules)  # `re` keeps its patterns
    for case in chain.from_iterable(plan):
        for hand in case.hands:
            strength(hand, rules)
            condition_of(hand)


def examine(job: Job[SevenPokerDeck], rules: Rules, starter: Mapping[str, str]) -> Examination:
    runner = GameRunner(job, rules)
    plan = [*(series_of(deck, rules) for deck in job.decks), *games_for(job.seed, rules)]
    trace, outcome = runner.run(plan)
    if not trace.games:
        return _never_started(trace, job, rules)
    attribution = Attribution(runner, GamesJudge(rules, OutputReader(rules)), plan, trace.games)
    failures = attribution.settle()
    flags = [*_remarks(trace, outcome, sum(map(len, plan))), *header.suspicions(job.sources)]
    if job.thorough:
        more, warnings = ThoroughRun(attribution).run()
        failures, flags = failures + more, flags + warnings
    cases = runner.games_played

    failed, explainer, simplest = by_item(failures), Explainer(runner), attribution.simplest(failures)
    named = name_mistakes(
        {item: [*failed[item], simplest[item][0]] for item in failed}, attribution.judged, rules
    )
    findings: dict[str, tuple[Finding, ...]] = {
        item: (explainer.finding(failure, judged.showdowns, named[item]),)
        for item, (failure, judged) in simplest.items()
    }
    if changes := (
        *header.changed_constants(trace.changed_constants),
        *header.changed_members(starter, job.sources),
    ):
        findings[HEADER] = (*findings.get(HEADER, ()), *changes)
    if any(failure.unreadable for failure in failures):
        flags.append(Flag("review", "unreadable_output", msg("Some of the output could not be read.")))
    shown = attribution.judged
    sample = narrate(msg("One game, step by step"), shown.games[:1], failures, shown.showdowns[:1])
    return Examination(cases, verdicts(items(rules), attribution, failed, findings), tuple(flags), (sample,))


def replay(deck: SevenPokerDeck, job: Job[SevenPokerDeck], rules: Rules) -> Diff:
    """Other games come first, since open choices are learnt from many."""
    runner, judge = GameRunner(job, rules), GamesJudge(rules, OutputReader(rules))
    label = msg("This deck, step by step")
    trace, _ = runner.run(games_for(job.seed, rules))
    if not trace.games:
        return Diff(label, "", trace.start_up_error or _NO_START.say())
    attribution = Attribution(runner, judge, games_for(job.seed, rules), trace.games)
    attribution.settle()
    runner.guided = False
    judged = attribution.more([series_of(deck, rules)])
    return narrate(label, judged.games, judged.log.failures, judged.showdowns)


def _remarks(trace: Trace, outcome: Outcome | None, planned: int) -> Iterator[Flag]:
    noted = {(step.notes, step.kind) for _, _, step in events_in(trace.games)}
    for kind, function in FUNCTIONS.items():
        if any(notes & wire.SEEDED_RAND for notes, step in noted if step == kind):
            text = msg(
                "`{function}` calls `srand`, which grading ignores. The course's mains seed `rand`.",
                function=function,
            )
            yield Flag("warning", "srand", text)
        if any(notes & wire.READ_INPUT for notes, step in noted if step == kind):
            text = msg(
                "`{function}` reads standard input. The game takes none, so it finds nothing.",
                function=function,
            )
            yield Flag("warning", "reads_input", text)
    if len(trace.games) < planned:
        text = msg(
            "Only {played} of {planned} games could be played; the run ended by: {ending}.",
            played=len(trace.games),
            planned=planned,
            ending=outcome.ending if outcome else "",
        )
        yield Flag("review", "games_unplayed", text)


_NO_START = msg(
    "The program stops before any of its functions is called. Look at its globals and constructors."
)


def _never_started(trace: Trace, job: Job[SevenPokerDeck], rules: Rules) -> Examination:
    crash = job.language.read_crash(trace.start_up_error, job.sources)
    exhibits = (Listing(msg("Where it happened"), crash.report),) if crash else ()
    finding = Finding(_NO_START, exhibits, place=crash.place if crash else None)
    first, *others = items(rules)
    blocked = dict.fromkeys(others, Verdict("blocked", cause=_NO_START))
    flag = Flag("review", "never_started", _NO_START)
    return Examination(0, {first: Verdict("failed", (finding,), checked=1, wrong=1), **blocked}, (flag,))
