"""Points are applied last, to evidence, so that changing them runs nobody's code."""

import math
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from grader.engine.evidence import Evidence
from grader.judging.assignment import Rule
from grader.model.findings import Examination, Exhibit, Finding, Flag, Table, Verdict
from grader.model.messages import Message, msg, nmsg
from grader.model.result import BUILD_ITEM, INCOMPLETE, PUBLIC_SEED, Item, Result
from grader.rubric.rubric import TOURNAMENT_ITEM, Reading, Rubric, RubricItem
from grader.version import VERSION

ENGINE_RULES = {
    BUILD_ITEM: Rule(msg("The submission builds"), msg("The files handed in build with the course's own.")),
    TOURNAMENT_ITEM: Rule(msg("Tournament"), msg("The strategies are ranked by the money that they win.")),
}
NOT_EXAMINED = Examination(cases=0, verdicts={})


def score(
    evidence: Evidence, rubric: Rubric, student_id: str, flags: tuple[Flag, ...] = (), fingerprint: str = ""
) -> Result:
    """`flags` are those that the inbox raised, about the student's id and versions."""
    rules = {**rubric.load_assignment().items(), **ENGINE_RULES}
    scored = [
        (_items(evidence, examination, rubric, rules), reading, examination)
        for reading, examination in evidence.examinations or [({}, NOT_EXAMINED)]
    ]
    items, reading, examination = max(scored, key=lambda each: _merit(each[0]))
    return Result(
        tool_version=VERSION,
        student_id=student_id,
        status=evidence.status,
        auto_score=_total(items) if _has_score(evidence) else None,
        auto_max=rubric.auto_max,
        language=evidence.language,
        compiler=evidence.compiler,
        sandbox=evidence.sandbox,
        seed=PUBLIC_SEED if rubric.seed == PUBLIC_SEED else "private",
        public_cases=rubric.is_public,
        cases=examination.cases,
        submission_sha256=evidence.submission_sha256,
        rubric_sha256=rubric.sha256,
        rubric=rubric.public_name,
        title=rubric.title,
        items=tuple(_replayed_under(reading, item) for item in items),
        cause=evidence.cause,
        flags=(*flags, *evidence.flags, *examination.flags),
        exhibits=(*_reading_shown(reading), *examination.exhibits),
        offers=evidence.offers,
        settings=evidence.settings,
        build=evidence.build,
        sources=evidence.sources,
        fingerprint=fingerprint,
    )


def _has_score(evidence: Evidence) -> bool:
    return evidence.status in ("graded", "build_failed")


def _total(items: list[Item]) -> float:
    return round(sum(item.points or 0 for item in items), 6)


def _merit(items: list[Item]) -> tuple[float, int]:
    return _total(items), -sum(item.wrong for item in items)


def _items(
    evidence: Evidence, examination: Examination, rubric: Rubric, rules: Mapping[str, Rule]
) -> list[Item]:
    verdicts = {**_charged_once(examination.verdicts, rubric, rules), BUILD_ITEM: _build_verdict(evidence)}
    unreached = Verdict("blocked", cause=evidence.cause)
    if not rubric.partial_credit:
        verdicts = {name: replace(verdict, share=0.0) for name, verdict in verdicts.items()}
    return [
        _item(name, stated, rules.get(name), verdicts.get(name, unreached), _has_score(evidence))
        for name, stated in rubric.items.items()
    ]


def _charged_once(
    verdicts: Mapping[str, Verdict], rubric: Rubric, rules: Mapping[str, Rule]
) -> dict[str, Verdict]:
    """Of the items that fail by one cause, the dearest is lost and the others point to it."""
    settled = dict(verdicts)
    dearest: dict[str, str] = {}
    automatic = [name for name, stated in rubric.items.items() if name in verdicts and not stated.manual]
    for name in sorted(automatic, key=lambda name: -rubric.items[name].points):
        verdict = verdicts[name]
        if verdict.shared_cause and (lost := dearest.setdefault(verdict.shared_cause, name)) != name:
            cause = msg("The mistake here is the one charged under “{item}”.", item=rules[lost].title)
            settled[name] = Verdict("passed", cause=cause, checked=verdict.checked)
    return settled


def _build_verdict(evidence: Evidence) -> Verdict:
    if evidence.supplied:
        summary = nmsg(
            "{names} is missing, so the starter's was used. Define it just as the starter does: "
            "with the same name and parameters, and in the same class, if any.",
            "{names} are missing, so the starter's were used. Define them just as the starter does: "
            "with the same names and parameters, and in the same class, if any.",
            count=len(evidence.supplied),
            names=", ".join(f"`{name}`" for name in evidence.supplied),
        )
        return Verdict("failed", (Finding(summary),), checked=1, wrong=1)
    if lacks := tuple(Finding(flag.message) for flag in evidence.flags if flag.code == INCOMPLETE):
        return Verdict("failed", lacks, checked=1, wrong=1)
    if evidence.status == "graded":
        return Verdict("passed", checked=1)
    if evidence.status == "build_failed" and evidence.cause:
        return Verdict("failed", (Finding(evidence.cause),), checked=1, wrong=1)
    return Verdict("blocked", cause=evidence.cause)


def _item(name: str, stated: RubricItem, rule: Rule | None, verdict: Verdict, has_score: bool) -> Item:
    title = rule.title if rule and not stated.title else _translatable(stated.title or name)
    item = Item(
        id=name,
        points=None,
        max_points=stated.points,
        outcome="manual",
        title=title,
        rule=rule.text if rule else None,
        hidden=stated.hidden,
        settings=rule.settings if rule else (),
    )
    if stated.manual:
        return item
    # A share is rounded down, so that a failed item never shows full marks.
    earned = (
        stated.points
        if verdict.outcome == "passed"
        else math.floor(100 * stated.points * verdict.share + 1e-9) / 100
    )
    return replace(
        item,
        points=earned if has_score else None,
        outcome=verdict.outcome,
        findings=verdict.findings,
        cause=verdict.cause,
        checked=verdict.checked,
        wrong=verdict.wrong,
        settings=item.settings if verdict.settings is None else verdict.settings,
    )


def _translatable(text: str) -> Message:
    """The built-in rubrics' titles have translations. A course's own are shown as written."""
    return Message(text.replace("{", "{{").replace("}", "}}"))


def _reading_shown(reading: Reading) -> tuple[Exhibit, ...]:
    if not reading:
        return ()
    label = msg("Open rulings: graded under the reading that suits this submission best")
    rows = tuple((name, msgspec.json.encode(value).decode().strip('"')) for name, value in reading.items())
    return (Table(label, (msg("Ruling"), msg("Reading")), rows),)


def _replayed_under(reading: Reading, item: Item) -> Item:
    """A replay must be judged by the same reading as the finding was."""

    def pinned(finding: Finding) -> Finding:
        if not (reading and finding.replay):
            return finding
        deck = msgspec.json.decode(finding.replay)
        deck["rules"] = {**reading, **deck.get("rules", {})}
        return replace(finding, replay=msgspec.json.encode(deck).decode())

    return replace(item, findings=tuple(map(pinned, item.findings)))
