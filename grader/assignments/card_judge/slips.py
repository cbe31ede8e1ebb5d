"""The slips and symptoms that are tried on wrong answers which no known mistake explains."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from grader.assignments.calls import blackjack_slips, patterns, poker, poker_slips
from grader.assignments.calls.poker_slips import RUNS, Held, Mishand, TieBreak
from grader.assignments.card_judge.decks import Question, category_in, flat
from grader.assignments.card_judge.explain import CODES
from grader.assignments.card_judge.mistakes import given, reading
from grader.judging.checks import Check
from grader.judging.inference import Trait, inferred, narrowed, one_of
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.blackjack import Count, Standing, outcome, standing
from reference.card_judge import answers
from reference.card_judge.answers import Action
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers, suit_of
from reference.western_poker import ACE_POWER, HAND_SIZE, Category, Hand, flush_powers, power_of, straight_top

_hand_of = lru_cache(maxsize=4096)(answers.hand_of)


def inferred_mistakes(rules: Rules, wrong: Sequence[Check]) -> Iterator[Pattern]:
    function = wrong[0].function
    about = {"suit_num": _about_cards, "poker_hand": _about_hands, "poker_winner": _about_winners}
    slips, scopes, symptoms, traits = about.get(function, _about_blackjack)(rules, wrong)
    yield from narrowed(slips, scopes, wrong)
    if function in CODES:
        yield from patterns.stuck_answers(wrong, function, CODES[function], given)
    yield from patterns.breakdowns(wrong, traits)
    symptoms += patterns.same_answer(wrong, function, CODES.get(function, {}), given)
    yield from narrowed(symptoms, traits, wrong, most=2)
    # One call of poker_hand has a check for each part of its answer, and some of them may be right.
    failures = patterns.failures(
        wrong, lambda c: not c.right or c.observed != _right_answer(c.question, rules)
    )
    yield from narrowed(failures, traits, wrong, most=2)


Suspects = tuple[list[Pattern], list[Trait], list[Pattern], list[Trait]]  # slips and symptoms, with traits


def _slip(rules: Rules, message: Message, answer: Callable[[Question], object], *functions: str) -> Pattern:
    def fits(check: Check) -> bool | None:
        question = check.question
        value = answer(question)
        if value is None or (meant := question.meaning(value, rules)) == _right_answer(question, rules):
            return None
        return check.crash_report is None and meant == check.observed

    return inferred(message, fits, *functions)


@lru_cache(maxsize=4096)
def _right_answer(question: Question, rules: Rules) -> Numbers:
    return question.meaning(question.answer(rules), rules)


def _about_blackjack(rules: Rules, wrong: Sequence[Check]) -> Suspects:
    def answer(rate: Callable[[Numbers], Standing], seats: Sequence[int], question: Question) -> int:
        player, host = (
            rate(cards) if seat in seats else standing(cards, rules)
            for seat, cards in enumerate(question[1:3])
        )
        if question.function == "result":
            return outcome(player, host, rules)
        if player.bust or player.blackjack:
            return Action.BUST if player.bust else Action.BLACKJACK
        return Action.HAS_HIT if len(question.player) > 2 else Action.MAY_DOUBLE

    def counting(count: Count, cards: Numbers) -> Standing:
        return standing(cards, rules, count)

    def misjudging(misjudge: blackjack_slips.Misstanding, cards: Numbers) -> Standing:
        return misjudge(cards, standing(cards, rules))

    def from_hands(first: int, second: int, question: Question) -> object:
        hands = question.player, question.opponent
        return question._replace(player=hands[first], opponent=hands[second]).answer(rules)

    ratings = [
        *((message, partial(misjudging, each)) for message, each in blackjack_slips.wrong_standings()),
        *((message, partial(counting, each)) for message, each in blackjack_slips.wrong_counts()),
    ]
    slip = partial(_slip, rules)
    slips = [
        slip(
            blackjack_slips.for_seats(message, seats), partial(answer, rate, seats), "result", "action_judge"
        )
        for seats in blackjack_slips.SEATS
        for message, rate in ratings
    ]
    for function in ("result", "action_judge"):
        message = msg("`{function}` takes hands[1] for the player's hand.", function=function)
        slips += (slip(message, partial(from_hands, 1, other), function) for other in (0, 1))
    slips.append(
        slip(msg("`result` takes hands[0] for the host's hand too."), partial(from_hands, 0, 0), "result")
    )
    scopes = one_of(wrong, lambda q: q.function, lambda name: msg("`{function}` is called", function=name))
    traits = blackjack_slips.table_traits(wrong, lambda question: question[1:3])
    return slips, [*scopes], [], [*traits]


def _about_cards(rules: Rules, wrong: Sequence[Check]) -> Suspects:
    def answer(change: Callable[[Numbers, Numbers], tuple[Numbers, Numbers]], question: Question) -> object:
        lists = change(tuple(card // 13 for card in question.cards), tuple(c % 13 for c in question.cards))
        return lists if rules.suit_num_form == "two_lists" else tuple(zip(*lists, strict=True))

    def of_cards(choose: Callable[[Question], Sequence[int]], question: Question) -> object:
        return answers.suit_num(tuple(choose(question)), rules)

    def dividing(divisor: int, suits: Numbers, ranks: Numbers) -> tuple[Numbers, Numbers]:
        return tuple((suit * 13 + rank) // divisor for suit, rank in zip(suits, ranks, strict=True)), ranks

    reordered = msg("The lists are not in the order of the cards.")
    changes: list[tuple[Message, Callable[[Numbers, Numbers], tuple[Numbers, Numbers]]]] = [
        (_ACE_AS_13, lambda suits, ranks: (suits, tuple(rank or 13 for rank in ranks))),
        *(
            (
                msg("The suit is taken as `card / {divisor}`. It is `card / 13`.", divisor=n),
                partial(dividing, n),
            )
            for n in (4, 12, 14)
        ),
    ]
    choices: list[tuple[Message, Callable[[Question], Sequence[int]]]] = [
        (msg("Only the first five cards are looked at."), lambda question: question.cards[:HAND_SIZE]),
        (msg("The last card is left out."), lambda question: question.cards[:-1]),
        (msg("The first card is left out."), lambda question: question.cards[1:]),
        (msg("`suit_num` reads the other hand."), lambda q: q.player if q.seat else q.opponent),
        (msg("`suit_num` ignores `n`, and always reads hands[1]."), lambda question: question.opponent),
    ]
    slips = [_slip(rules, message, partial(answer, change), "suit_num") for message, change in changes]
    slips += (_slip(rules, message, partial(of_cards, choose), "suit_num") for message, choose in choices)

    def mixing(part: int, question: Question) -> object:
        lists = [tuple(divmod(card, 13)[each] for card in question.cards) for each in (0, 1)]
        lists[part] = tuple(divmod(card, 13)[part] for card in question.player)
        return tuple(lists) if rules.suit_num_form == "two_lists" else tuple(zip(*lists, strict=False))

    slips += (
        _slip(rules, message, partial(mixing, part), "suit_num")
        for part, message in enumerate(
            (msg("The suits are always read from hands[0]."), msg("The ranks are always read from hands[0]."))
        )
    )

    def has_pairs(check: Check) -> bool:
        suits, ranks = (tuple(divmod(card, 13)[part] for card in check.question.cards) for part in (0, 1))
        return given(check) in ((suits, ranks), tuple(zip(suits, ranks, strict=True)))

    def is_reordered(check: Check) -> bool:
        return sorted(flat(given(check))) == sorted(flat(check.question.answer(rules)))

    symptoms = [
        inferred(message, partial(_evident, test), "suit_num")
        for message, test in (
            (msg("The right numbers are grouped in the wrong way."), has_pairs),
            (reordered, is_reordered),
        )
    ]
    return slips, [*_seats(wrong)], symptoms, [*_seats(wrong)]


def _evident(test: Callable[[Check], bool], check: Check) -> bool | None:
    return None if check.right else test(check)


def _seats(wrong: Sequence[Check]) -> Iterator[Trait]:
    yield msg("it is asked about the opponent"), lambda question: question.seat
    yield msg("other calls have come before"), lambda question: question.again


_ACE_AS_13 = msg("The ace is given as 13. In an answer it is 0.")


def _about_hands(rules: Rules, wrong: Sequence[Check]) -> Suspects:
    def held(question: Question) -> Held | None:
        hand = _hand_of(question.cards, rules)
        return hand and (question.cards, hand)

    def seeing(mishand: Mishand, question: Question) -> object:
        return answers.code_of(mishand(*both), rules) if (both := held(question)) else None

    def writing(write: Callable[[int], int], question: Question) -> object:
        code, *ranks = _right_answer(question, rules)
        return (code, *map(write, ranks))

    def rate(cards: Numbers) -> Hand:
        return _hand_of(cards, rules) or Hand(Category.HIGH_CARD)

    def differs_in(part: Callable[[Numbers, Numbers, int], bool], check: Check) -> bool | None:
        both, expected, observed = held(check.question), _right_answer(check.question, rules), check.observed
        assert isinstance(observed, tuple)
        return both and observed[:1] == expected[:1] and part(expected, observed, 1 + len(both[1].made_of))

    mishands = (*poker_slips.wrong_hands(rate), *_wrong_sets(), *_wrong_kickers())
    slips = [_slip(rules, message, partial(seeing, mishand), "poker_hand") for message, mishand in mishands]
    writings: list[tuple[Message, Callable[[int], int]]] = [
        (_ACE_AS_13, lambda rank: rank or 13),
        (msg("The ranks are counted from 1."), lambda rank: rank + 1),
        (msg("The ranks are given as 2 to 14. In an answer they are `card % 13`."), lambda r: (r or 13) + 1),
        (msg("The ranks are one too low."), lambda rank: (rank or 13) - 1),
        (msg("The ranks are one too low."), lambda rank: rank - 1),
    ]
    slips += (_slip(rules, message, partial(writing, write), "poker_hand") for message, write in writings)
    slips.append(
        _slip(
            rules,
            msg("`poker_hand` reads the other hand."),
            lambda question: question._replace(seat=1 - question.seat).answer(rules),
            "poker_hand",
        )
    )
    parts: list[tuple[Message, Callable[[Numbers, Numbers, int], bool]]] = [
        (msg("The answer has too many ranks."), lambda ours, theirs, _: len(theirs) > len(ours)),
        (msg("The answer has too few ranks."), lambda ours, theirs, _: len(theirs) < len(ours)),
        (msg("The right ranks come in the wrong order."), lambda a, b, _: a != b and sorted(a) == sorted(b)),
        (msg("The combination is right, but not its rank."), lambda a, b, head: a[:head] != b[:head]),
        (msg("The combination is right, but not the kickers."), lambda a, b, head: a[head:] != b[head:]),
    ]
    symptoms = [
        *poker_slips.wrong_combinations(wrong, partial(reading, rules), "poker_hand"),
        *(inferred(message, partial(differs_in, part), "poker_hand") for message, part in parts),
        inferred(
            msg("A list of ranks is nested where it should not be, or the other way round."),
            partial(_is_misnested, rules),
            "poker_hand",
        ),
        inferred(
            msg("Too few cards are rated as a hand."),
            lambda check: None if held(check.question) else category_in(flat(given(check))) is not None,
            "poker_hand",
        ),
    ]
    traits = [
        (msg("a hand has fewer than five cards"), lambda question: len(question.cards) < HAND_SIZE),
        *poker_slips.hand_traits(wrong, held),
        *_seats(wrong),
        *one_of(wrong, lambda q: len(q.cards), lambda count: msg("a hand has {count} cards", count=count)),
    ]
    return slips, [*poker_slips.hand_scopes(wrong, held), *_seats(wrong)], symptoms, traits


def _is_misnested(rules: Rules, check: Check) -> bool | None:
    if check.item != "hand.form":
        return None
    return not check.right and check.observed == _right_answer(check.question, rules)


def _wrong_sets() -> Iterator[tuple[Message, Mishand]]:
    def run(top: Callable[[Numbers, Hand], int | None]) -> Mishand:
        def mishand(cards: Numbers, hand: Hand) -> Hand:
            is_run = hand.category in RUNS[:2]
            return hand._replace(made_of=(top(cards, hand) or ACE_POWER,)) if is_run else hand

        return mishand

    def lowest_run(wheel: bool, cards: Numbers, hand: Hand) -> Hand:
        if hand.category not in RUNS:
            return hand
        powers = {*(map(power_of, cards) if hand.category == Category.STRAIGHT else flush_powers(cards))}
        tops = (*range(5 - wheel, ACE_POWER + 1), 4)
        top = next(top for top in tops if powers >= {*poker.run_to(top)})
        return hand if top == ACE_POWER else Hand(min(hand.category, Category.STRAIGHT_FLUSH), (top,))

    def wheel_first(cards: Numbers, hand: Hand) -> Hand:
        lowest = lowest_run(True, cards, hand)
        return lowest if lowest.made_of == (4,) else hand

    def held(cards: Numbers, least: int) -> list[int]:
        return sorted(power for power, count in Counter(map(power_of, cards)).items() if count >= least)

    def lowest_pairs(cards: Numbers, hand: Hand) -> Hand:
        if hand.category != Category.TWO_PAIR:
            return hand
        pairs = held(cards, 2)[1::-1]
        return Hand(hand.category, tuple(pairs), (max({*held(cards, 1)} - {*pairs}),))

    def full_house(three: int, two: int, cards: Numbers, hand: Hand) -> Hand:
        if hand.category != Category.FULL_HOUSE:
            return hand
        first = held(cards, 3)[three]
        return hand._replace(made_of=(first, [power for power in held(cards, 2) if power != first][two]))

    yield (
        msg("A straight is given by its lowest card, and not by its top one."),
        run(lambda _, h: h.made_of[0] - 4),
    )
    yield (
        msg("In A-2-3-4-5 the ace is taken for the top card. The five is."),
        run(lambda _, hand: ACE_POWER if hand.made_of == (4,) else hand.made_of[0]),
    )
    yield (
        msg("The hand's highest card is given as the top of the straight, even if it is no part of it."),
        run(lambda cards, _: max(map(power_of, cards))),
    )
    yield (
        msg("A straight flush takes its top card from a straight of mixed suits."),
        run(lambda cards, _: straight_top([*map(power_of, cards)], wheel=True)),
    )
    yield msg("The top card of a straight is one too high."), run(lambda _, hand: hand.made_of[0] + 1)
    yield msg("The top card of a straight is one too low."), run(lambda _, hand: hand.made_of[0] - 1)
    for wheel in (True, False):
        yield msg("Of six or seven in a row, the lowest five are taken."), partial(lowest_run, wheel)
    yield msg("A-2-3-4-5 is looked for before the higher straights."), wheel_first
    yield msg("Of three pairs, the lower two are taken."), lowest_pairs
    yield msg("Of two threes of a kind, the lower is taken."), partial(full_house, 0, -1)
    yield msg("A full house takes the lower of two pairs."), partial(full_house, -1, 0)
    yield (
        msg("The two ranks of the sets are sorted, whichever is held three times."),
        lambda _, hand: hand._replace(made_of=tuple(sorted(hand.made_of, reverse=True))),
    )


def _wrong_kickers() -> Iterator[tuple[Message, Mishand]]:
    def choosing(
        choose: Callable[[list[int], Numbers, Hand], Sequence[int]], count: int | None = 0
    ) -> Mishand:
        """From the powers that the sets leave, as dealt. It keeps `count` more than are due, or all."""

        def mishand(cards: Numbers, hand: Hand) -> Hand:
            suit = Counter(map(suit_of, cards)).most_common(1)[0][0]
            among = (c for c in cards if hand.category != Category.FLUSH or suit_of(c) == suit)
            chosen = choose([p for p in map(power_of, among) if p not in hand.made_of], cards, hand)
            kept = chosen if count is None else chosen[: len(hand.kickers) + count]
            return hand._replace(kickers=tuple(kept)) if hand.kickers else hand

        return mishand

    def falling(powers: Sequence[int], *_: object) -> list[int]:
        return sorted(powers, reverse=True)

    def singles_first(rest: list[int], *_: object) -> list[int]:
        return sorted(rest, key=lambda power: (rest.count(power) == 1, power), reverse=True)

    lowest = msg("The lowest of the remaining cards are taken, and not the highest.")
    yield lowest, choosing(lambda rest, _, hand: falling(rest)[-len(hand.kickers) :])
    yield lowest, choosing(lambda rest, *_: sorted(rest))
    yield msg("The lists run weakest first."), lambda _, hand: hand._replace(kickers=hand.kickers[::-1])
    yield msg("The remaining cards are not sorted."), choosing(lambda rest, *_: rest)
    yield (
        msg("Among the kickers the ace stays 0, and so comes last."),
        choosing(lambda rest, *_: sorted(rest, key=lambda power: power % 13, reverse=True)),
    )
    yield (
        msg("Among the kickers the ace stays 0, and so comes last."),
        lambda _, hand: hand._replace(
            kickers=tuple(sorted(hand.kickers, key=lambda p: p % 13, reverse=True))
        ),
    )
    yield (
        msg("The ranks are sorted as text, where “9” comes after “10”."),
        choosing(lambda rest, *_: sorted(rest, key=str, reverse=True)),
    )
    yield (
        msg("A flush is given by the highest cards of the whole hand, whatever their suit."),
        choosing(lambda rest, c, h: falling([*map(power_of, c)] if h.category == Category.FLUSH else rest)),
    )
    yield (
        msg("A flush is given by the highest cards of the whole hand, whatever their suit."),
        choosing(
            lambda rest, c, h: falling([*{*map(power_of, c)}] if h.category == Category.FLUSH else rest)
        ),
    )
    reused = msg("A card of the combination is used again as a kicker.")
    yield reused, choosing(lambda rest, _, hand: falling([*{*rest, *hand.made_of}]))
    yield reused, choosing(lambda rest, _, hand: falling([*{*rest, *hand.made_of[1:]}]))
    yield reused, choosing(lambda rest, _, hand: falling([*{*rest, *hand.made_of[:1]}]))
    yield (
        reused,
        choosing(lambda rest, cards, hand: falling([*map(power_of, cards)] if hand.made_of else rest)),
    )
    yield msg("The kicker is sought only among single cards."), choosing(singles_first)
    yield (
        msg("A rank that is held twice is preferred as the kicker to a higher single card."),
        choosing(lambda rest, *_: sorted(rest, key=lambda power: (rest.count(power), power), reverse=True)),
    )
    yield msg("All the remaining cards are listed, though only five cards count."), choosing(falling, None)
    yield msg("One kicker too many is listed."), choosing(falling, 1)
    yield msg("The last kicker is left out."), choosing(falling, -1)
    yield msg("The kickers are left out."), lambda _, hand: hand._replace(kickers=())


def _about_winners(rules: Rules, wrong: Sequence[Check]) -> Suspects:
    def rivals(question: Question) -> tuple[Held, Held] | None:
        first, second = (_hand_of(cards, rules) for cards in question[1:3])
        return ((question.player, first), (question.opponent, second)) if first and second else None

    def comparing(tie_break: TieBreak, question: Question) -> int | None:
        both = rivals(question)
        return both and answers.poker_winner(*(Hand(h.category, tie_break(c, h)) for c, h in both))

    def unchecked(question: Question) -> int | None:
        lacking = [len(cards) < HAND_SIZE for cards in question[1:3]]
        return None if not any(lacking) else answers.DRAW if all(lacking) else int(lacking[0])

    slips = [
        _slip(rules, message, partial(comparing, tie_break), "poker_winner")
        for message, tie_break in poker_slips.wrong_tie_breaks()
    ]
    slips.append(_slip(rules, msg("[10] is compared like any other hand."), unchecked, "poker_winner"))
    lacking: list[Trait] = [
        (
            msg("just one argument is [10]"),
            lambda q: (len(q.player) < HAND_SIZE) != (len(q.opponent) < HAND_SIZE),
        ),
        (msg("only p0 is [10]"), lambda q: len(q.player) < HAND_SIZE <= len(q.opponent)),
        (msg("only p1 is [10]"), lambda q: len(q.opponent) < HAND_SIZE <= len(q.player)),
        (msg("a hand has fewer than five cards"), lambda question: not rivals(question)),
    ]
    symptoms = poker_slips.wrong_winners("poker_winner", lambda check: (check.expected, given(check)))
    scopes = [*poker_slips.rival_scopes(wrong, rivals), *lacking]
    return slips, scopes, [*symptoms], [*lacking, *poker_slips.rival_traits(wrong, rivals)]
