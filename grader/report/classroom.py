"""The class page: `index.html`."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean, median

from grader.gradebook.grade import Grade
from grader.gradebook.store import Batch
from grader.model.messages import Locale, Message, msg
from grader.report import overview
from grader.report.environment import environment
from grader.report.scores import STATUSES


def class_page(
    grades: Sequence[Grade], batch: Batch, similar_pairs: int, locale: Locale, tournament: bool = False
) -> str:
    rubric, scores = batch.rubric, overview.automatic_scores(grades)
    tallies, mistakes = overview.tally_items(grades), overview.shared_mistakes(grades)
    queue = [(grade, reasons) for grade in grades if (reasons := overview.concerns(grade))]
    unmarked = [grade for grade in grades if overview.awaits_marks(grade)]
    unknown = [grade for grade in grades if batch.roster and grade.result.student_id not in batch.roster]
    # What the table can be narrowed to, by the key that links and rows use.
    groups: dict[str, tuple[Message, list[Grade]]] = {
        "queue": (msg("Needs a person"), [grade for grade, _ in queue]),
        "unmarked": (msg("Not marked yet"), unmarked),
        "unknown": (msg("Not on the roster"), unknown),
        "penalty": (msg("Has a penalty"), [grade for grade in grades if grade.penalties]),
    }
    for status, label in STATUSES.items():
        groups[status] = label, [grade for grade in grades if grade.result.status == status]
    for index, tally in enumerate(tallies):
        groups[f"i{index}"] = msg("Fails {item}", item=tally.item.id), tally.failed
    for index, shared in enumerate(mistakes):
        groups[f"m{index}"] = shared.mistake, shared.grades
    memberships = defaultdict(list)
    for key, (_, members) in groups.items():
        for grade in members:
            memberships[grade.result.student_id].append(key)
    return (
        environment(locale)
        .get_template("class.html")
        .render(
            title=rubric.title,
            grades=grades,
            scores=scores,
            maximum=rubric.auto_max,
            median=median(scores) if scores else None,
            mean=mean(scores) if scores else None,
            bins=overview.histogram(scores, rubric.auto_max),
            tallies=tallies,
            mistakes=mistakes,
            disputed=overview.disputed_rules(tallies, rubric.open_rules),
            queue=queue,
            unmarked=unmarked,
            unknown=unknown,
            groups=groups,
            memberships=memberships,
            similar_pairs=similar_pairs,
            tournament=tournament,
        )
    )
