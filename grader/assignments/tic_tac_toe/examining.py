"""Gets to know a program, plays it, and gives each item its verdict."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from grader.assignments.tic_tac_toe.cases import alternatives, computer_plans, two_player_scripts
from grader.assignments.tic_tac_toe.explain import FaultExplainer, conversation, unplayable
from grader.assignments.tic_tac_toe.judge.program import ProgramJudge
from grader.assignments.tic_tac_toe.play.calibration import Probe, calibrate
from grader.assignments.tic_tac_toe.play.games import GamePlan, GameRunner, PlayedGame, scripted
from grader.assignments.tic_tac_toe.play.launcher import Launcher
from grader.assignments.tic_tac_toe.rules import Script, TicTacToeRules, items
from grader.judging.assignment import Job, Rule
from grader.languages.c_syntax import code_only
from grader.model.findings import Examination, Flag, Listing, Verdict
from grader.model.messages import Message, msg
from reference.tic_tac_toe.rules import EMPTY

# A computer may never allow these, and a crowded board may have no draw.
MAY_BE_OUT_OF_REACH = ("win.", "result.draw")
LONGEST_GAME_SHOWN = 9


def examine(job: Job[Script], rules: TicTacToeRules) -> Examination:
    launcher = Launcher(job, rules)
    calibration = calibrate(launcher, rules)
    if isinstance(calibration, Probe):
        return unplayable(calibration, launcher, rules)
    runner = GameRunner(launcher, calibration, rules)
    games = play_all(runner, job, rules)
    cut_short = launcher.exhausted
    judge = ProgramJudge(games, calibration, rules)
    verdicts = _verdicts(judge, FaultExplainer(judge, runner), games, items(rules), cut_short)
    flags = tuple(_flags(judge, runner, job, verdicts))
    whole = [game for game in games if game.steps[-1].result and len(game.steps) <= LONGEST_GAME_SHOWN + 1]
    shown = [
        Listing(msg("One game, as your program showed it"), conversation(game.steps)) for game in whole[:1]
    ]
    return Examination(len(games), verdicts, flags, tuple(shown))


def play_all(runner: GameRunner, job: Job[Script], rules: TicTacToeRules) -> list[PlayedGame]:
    games = runner.find_starters()
    waiting = deque(_cases(job, rules))
    explores = job.thorough and rules.computer_opponent and rules.board_size == 3
    reached: set[tuple[str, int]] = set()
    while waiting and not runner.launcher.exhausted:
        games.append(runner.play(waiting.popleft()))
        if explores:
            waiting += alternatives(games[-1], reached, rules)
        job.progress(len(games), len(games) + len(waiting))
    return games


def _cases(job: Job[Script], rules: TicTacToeRules) -> list[GamePlan]:
    # A deck that sets its own rulings shows another game than the one that this program plays.
    scripts = [
        deck for deck in job.decks if all(getattr(rules, name) == each for name, each in deck.rules.items())
    ]
    if rules.computer_opponent:
        return [
            *computer_plans(rules, job.seed, job.thorough),
            *(scripted(s.starter, s.moves) for s in scripts),
        ]
    scripts = [*two_player_scripts(rules, job.seed, job.thorough), *scripts]
    return [scripted(script.starter, script.moves) for script in scripts]


def _verdicts(
    judge: ProgramJudge,
    explainer: FaultExplainer,
    games: Sequence[PlayedGame],
    rules: Mapping[str, Rule],
    cut_short: bool,
) -> dict[str, Verdict]:
    verdicts = {}
    for item in rules:
        checks = [check for check in judge.checks if check.item == item]
        wrong = [check for check in checks if check.fault]
        played, failed = (len({id(check.game) for check in each}) for each in (checks, wrong))
        if wrong:
            verdicts[item] = Verdict("failed", explainer.findings(wrong), checked=played, wrong=failed)
        elif checks:
            verdicts[item] = Verdict("passed", checked=played)
    verdicts |= explainer.first_impressions(games)
    failing = [item for item in rules if item in verdicts and verdicts[item].outcome == "failed"]
    for item in (item for item in rules if item not in verdicts):
        if not cut_short and _is_out_of_reach(item, judge, games):
            verdicts[item] = Verdict("passed")
        else:
            verdicts[item] = Verdict("blocked", cause=_cause(item, failing, rules, cut_short))
    return verdicts


def _is_out_of_reach(item: str, judge: ProgramJudge, games: Sequence[PlayedGame]) -> bool:
    """What no play can bring about is not held against a program that plays whole games correctly."""
    if not (item.startswith(MAY_BE_OUT_OF_REACH) and any(each.wins for each in judge.judgements)):
        return False
    if judge.rules.computer_opponent:
        return True
    derailed = any(check.fault and not check.item.startswith("screen.") for check in judge.checks)
    full = [game for game in games if EMPTY not in game.steps[-1].after]
    # A program that calls a draw early may never ask for the last move.
    return item in ("result.draw", "win.last_move") and (
        not derailed or (judge.rules.board_size > 3 and not full)
    )


def _cause(item: str, failing: Sequence[str], rules: Mapping[str, Rule], cut_short: bool) -> Message:
    if cut_short:
        return msg("The program hung in so many games that the rest were not played.")
    # Faults of the screen's text and of refusals stop no other game.
    obstacles = (
        "input.coordinates",
        "screen.board",
        "turns.",
        "computer.legal",
        "win.",
        "result.",
        item[:4],
        "",
    )
    for prefix in obstacles:
        if name := next((name for name in failing if name.startswith(prefix)), None):
            return msg("This cannot be judged until “{item}” works.", item=rules[name].title)
    return msg("Too few cases ran to show that this rule works.")


def _flags(
    judge: ProgramJudge, runner: GameRunner, job: Job[Script], verdicts: Mapping[str, Verdict]
) -> Iterator[Flag]:
    misdrawn = any(check.fault and check.item == "screen.board" for check in judge.checks)
    if misdrawn and any(verdict.outcome == "blocked" for verdict in verdicts.values()):
        yield Flag(
            "review",
            "board_misleads",
            msg("The board is drawn wrongly, so some rules could not be tried. They may work all the same."),
        )
    if unread := next((each for each in judge.judgements if each.unread is not None), None):
        moves = ", ".join(unread.game.script(unread.unread or 0).moves)
        yield Flag(
            "review",
            "board_unread",
            msg(
                "After the moves {moves} the board could not be read, so that game was left out.", moves=moves
            ),
        )
    if judge.strange_ending:
        yield Flag(
            "review",
            "result_unread",
            msg(
                "A game ended with “{text}”, which the rubric's wording does not know. "
                "It was read by comparing the endings of all the games.",
                text=" / ".join(line.strip() for line in judge.strange_ending)[:200],
            ),
        )
    if judge.screens.guessed_names:
        yield Flag(
            "review",
            "winner_unread",
            msg("It could not be told which player the announcement of a win names."),
        )
    if not runner.launcher.ends_at_end_of_input():
        yield Flag(
            "warning",
            "end_of_input",
            msg(
                "The program never ends once its input has ended (Ctrl-D). Check for that when a read fails."
            ),
        )
    code = "\n".join(map(code_only, job.sources.values())) if job.language.name == "cpp" else ""
    if re.search(r"\brand\s*\(", code) and not re.search(r"\b(srand|randomize)\s*\(", code):
        yield Flag(
            "warning",
            "never_seeded",
            msg("`srand` is never called, so outside the grader the same player starts every time."),
        )
    if len(runner.coins) == 1 and re.search(r"mt19937|random_engine|minstd_rand", code):
        yield Flag(
            "review",
            "starter_unread",
            msg("The starter may come from a generator seeded by the clock, which stands still in grading."),
        )
