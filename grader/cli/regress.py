from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from grader.cli.options import Compiler, NoSandbox

if TYPE_CHECKING:
    from grader.engine.grading import Grader
    from grader.rubric.rubric import Rubric


def regress(
    rubric_name: Annotated[
        str | None, Option("--rubric", metavar="NAME|FILE", help="[default: every built-in rubric]")
    ] = None,
    update: Annotated[bool, Option("--update", help="Rewrite the golden transcripts that differ.")] = False,
    compiler: Compiler = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Replay every deck against its golden transcript, and check a course's rubric."""
    from grader.engine.machine import own_grader
    from grader.rubric.extending import built_in_rubrics
    from grader.rubric.loading import load_rubric

    holds = []
    for rubric in map(load_rubric, [rubric_name] if rubric_name else built_in_rubrics()):
        holds.append(_replay_decks(rubric, update))
        if not rubric.is_built_in:
            holds.append(_check_course(own_grader(rubric, compiler, no_sandbox)))
    raise Exit(0 if all(holds) else 1)


def _replay_decks(rubric: "Rubric", update: bool) -> bool:
    from difflib import unified_diff

    from grader.engine.regression import replay
    from grader.rubric.decks import built_in_deck_files, deck_files, own_deck_files

    replays = [
        replay(file, rubric) for file in (deck_files if rubric.is_built_in else own_deck_files)(rubric)
    ]
    differing = [each for each in replays if not each.agrees]
    for each in differing:
        if each.golden is not None:
            golden, now = each.golden.split("\n"), each.transcript.split("\n")
            print(
                *unified_diff(golden, now, str(each.golden_file), "the reference now", lineterm=""), sep="\n"
            )
        if update:
            each.update()
            print(f"Wrote {each.golden_file}")
        elif each.golden is None:
            print(f"{each.golden_file} is missing")
    if replays:
        print(f"{rubric.title}: {len(replays) - len(differing)} of {len(replays)} decks match their goldens.")
    if differing and not update:
        print("If the change is meant, run this again with --update.")
    # The built-in goldens are of the built-in rulings, so a course that differs from them has not failed.
    built_in = [] if rubric.is_built_in else built_in_deck_files(rubric)
    if moved := [file.stem for file in built_in if not replay(file, rubric).agrees]:
        print(f"This rubric's rulings change the play of these built-in decks: {', '.join(moved)}")
    return update or not differing


def _check_course(grader: "Grader") -> bool:
    from grader.engine.course import check_starters
    from grader.engine.regression import check_rubric

    check_starters(grader)
    holds = []
    for check in check_rubric(grader):
        print("ok    " if check.holds else "FAILED", check.text)
        holds.append(check.holds)
    if grader.rubric.model is None:
        print("Name a solution under `model` to confirm that full marks and every item can be reached.")
    return all(holds)
