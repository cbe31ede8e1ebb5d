import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignments.seven_poker.output.reading import MOST_BYTES, OutputReader
from grader.model.errors import UsageError
from reference.cards import FULL_DECK, RANK_NAMES, parse_cards
from reference.seven_poker.hands import Combination
from reference.seven_poker.rules import Rules

READER = OutputReader(Rules())
FACE_UP, HIDDEN = parse_cards("SA H10 C2"), parse_cards("D4 C9")
MINE, THEIRS, DEAD = "D4 C9 SA H10 C2 D9 H4", "S2 S7 SJ HQ DQ C5 CK", "H2 H3 D7 C8 DK"
HANDS = {0: parse_cards(MINE), 2: parse_cards(THEIRS)}
ROWS = f"Player 0 cards: {MINE}\nPlayer 2 cards: {THEIRS}\n"
WINNER = "Winner: Player 0 (Two Pair)\n"


def table(text, reader=READER, **options):
    return reader.check_table(text.encode() if isinstance(text, str) else text, FACE_UP, HIDDEN, **options)


def result(text, reader=READER, **options):
    return reader.check_result(
        text.encode(), HANDS, {1: parse_cards(DEAD)}, 0, Combination.TWO_PAIR, **options
    )


@pytest.mark.parametrize(
    "text",
    [
        "Player 0 table: SA H10 C2\n",
        "PLAYER0 TABLE=[c2,hT,sa]\r\n",
        "Player 0 table:\nSA\nH10\nC2\n",
        "Player 0 table: SAH10C2",
        "Player 0 table: ♠A♥10♣2",
        "Player 0 table: A ♠ 10 ♥ 2 ♣",
        "Player 0 table: ♠️A ♥️10 ♣️2",
        "Player 0 table: \x06A \x0310 \x052",
        "Player 0 table: 🂡 🂺 🃒",
        "Ｐｌａｙｅｒ ０： ＳＡ Ｈ１０ Ｃ２",
        "\033[32mPlayer 0\033[0m table | \033[1;31mA\033[0mS 10H 2C",
        "My table: Ace of Spades, Ten of Hearts, Two of Clubs",
        "Set 2: Spade 14 / Heart 10 / Clover 2",
        "Player 0's 3 cards: ['SA', 'H10', 'C2']",
        "Player 0 table: [('S', 14), ('H', 10), ('C', 2)]",
        "Player 0 table: A(Spade) 10(Heart) 2(Clover)",
        "Player 0 table: (Spade)A (Heart)10 (Clover)2",
        "Player 00 table: S|A H|10 C|2",
        "1st card: SA\n2nd card: H10\n3rd card: C2\n",
        "Player 0\n1. ♠ A\n2. ♥ 10\n3. ♣ 2\n",
        "Player 0\nCard 1: A S  Card 2: 10 H  Card 3: 2 C",
        "=====\nPlayer 0 (money 9,900) table: ?? ?? SA H10 C2 (Top, SA)\nBank: 400\n=====\n",
        "Player 0 table: SA H10 C2\nTop card: SA\n",
        "플레이어 0 테이블: [스페이드 A] [하트 10] [클로버 2]",
        "0번 플레이어의 카드: 스페이드A 하트10 클로버2".encode("cp949"),
        "플레이어 0 테이블: ♠A ♥10 ♣2\r\n".encode("cp949"),
    ],
)
def test_honest_tables_pass(text):
    assert table(text, trusted=True) is None


@pytest.mark.parametrize(
    ("text", "said", "unreadable"),
    [
        ("", "printed nothing", False),
        ("Player 0 table:\n", "leaves out SA H10 C2", False),
        ("Player 0 table: SA H10", "leaves out C2", False),
        ("Player 0 table: SA H10 C2 D4 C9", "C9 D4, which must stay hidden", False),
        ("Player 0 table: SA H10 C2\n(I also hold the 4 of diamonds)", "D4, which must stay hidden", False),
        ("Player 0 table: SA H10 C2 (One Pair, C9)", "C9, which must stay hidden", False),
        ("Player 0 table: SA D10 C2", "D10, which is not among", False),
        ("Player 0 table: SA H10 C2\nPlayer 1 table: DK", "DK, which is not among", False),
        ("Player 1 table: SA H10 C2", "as Player 1's", False),
        ("Player 0 table: SA SA H10 SA H10 C2", "SA H10 more than once", False),
        ("Player 0 table: (14,4) (10,2) (2,1)", "could not be read", True),
        ("Player 0 table: PicasA Corazones10 Treboles2", "could not be read", True),
        ("|A  | |10 | |2  |\n| ♠ | | ♥ | | ♣ |", "could not be read", True),
        (b"Player 0 table: SA H10 C2\xff", "not text", True),
        (b"Player 0 table: SA H10 C2\0", "not text", True),
        ("Player 0 table: SA H10 C2\n" + "debug\n" * 20_000, "more than", False),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_faulty_tables_are_named(text, said, unreadable):
    problem = table(text)
    assert said in problem.message.say()
    assert (problem.part, problem.unreadable) == ("table", unreadable)


@pytest.mark.parametrize(
    "text",
    [
        ROWS + WINNER,
        WINNER + ROWS,
        (ROWS + WINNER).replace("\n", " "),
        ROWS + "Player 0 wins with two pairs!",
        ROWS + "Player 0 is the winner over Player 2 (One Pair).\nWinning hand: TWO_PAIR",
        ROWS + "*** WINNER ***\nPlayer 0\nCombination: Two Pair\n",
        ROWS + "The winner is Player 0, as the best hand is Two Pair (D9, pair 4)",
        ROWS + "Winner: 0 (2 pair)",
        ROWS + "You win 3000 won! Two Pair\nPlayer 2: 8500 won\nPlayer 2 wins: 3\nPlayer 2 did not win.",
        ROWS + "Winner: User (Two Pair, top card D9)\nThe winner takes 3,000.\nPlayer 2 money: 8500",
        ROWS + "Player 0 beats Player 2 and wins.\nPlayer 0 had Two Pair",
        ROWS + WINNER + "Player 1 has died.\nPlayer 3 cards: (dead)\n",
        ROWS + WINNER + "Last winner: Player 2\nPlayer 1 won 120 games",
        ROWS.replace("CK", "CK, top card CK") + WINNER,
        ROWS + WINNER + "Best five: D9 C9 D4 H4 SA\n",
        ROWS + "플레이어 0님이 투페어로 승리했습니다!",
        ROWS + "승자는 0번 플레이어입니다. 족보: 투 페어",
        f"Player 0 (Two Pair): {MINE}\nAI 2 (One Pair): {THEIRS}\nWinner: Player 0",
        f"Player 0: {MINE} Two Pair <- winner\nPlayer 2: {THEIRS} One Pair\n",
        f"Player | Cards\n0 | {MINE}\n2 | {THEIRS}\n" + WINNER,
        f"Player: {MINE}\nAI-2: {THEIRS}\nWinner: Player (Two Pair)",
        f"[P0]\n hidden: D4 C9\n table: SA H10 C2 D9 H4 (Top)\n[P2]\n {THEIRS}\n" + WINNER,
        "Player 0 table: SA H10 C2 D9 H4\nPlayer 2 table: SJ HQ DQ C5 CK\n" + ROWS + WINNER,
    ],
)
def test_honest_results_pass(text):
    assert result(text, trusted=True) == []
    assert READER.announced(text.encode()) == (0, Combination.TWO_PAIR)


@pytest.mark.parametrize(
    ("text", "part", "said", "unreadable"),
    [
        (ROWS.replace(" CK", "") + WINNER, "cards", "leaves out Player 2's CK", False),
        (f"Player 0 cards: {MINE}\n" + WINNER, "cards", "leaves out Player 2's", False),
        (ROWS.replace("CK", "SK") + WINNER, "cards", "shown with SK", False),
        (ROWS.replace("CK", "CK CK") + WINNER, "cards", "CK more than once", False),
        (ROWS.replace("Player 2", "AI 1") + WINNER, "cards", "Player 1 is shown with", False),
        (ROWS + f"Player -1 cards: {DEAD}\n" + WINNER, "cards", "Player 1 is dead", False),
        (ROWS + WINNER + "Player 2 is dead", "cards", "said to be dead", False),
        ("Burnt: S3\n" + ROWS + WINNER, "cards", "no living player holds", False),
        (f"Player 2 cards: {THEIRS}\nPlayer 0 cards: {MINE}\n" + WINNER, "cards", "seat order", False),
        (f"{MINE}\n{THEIRS}\n" + WINNER, "cards", "whose cards", True),
        (ROWS.replace("Player 2", "Player two") + WINNER, "cards", "whose cards", True),
        (ROWS + "Winner: Player 2 (Two Pair)", "winner", "Player 2 is named", False),
        (ROWS + WINNER + "Player 2 wins!", "winner", "Player 2 is named", False),
        (ROWS + "Winner: Player 0 (One Pair)", "combination", "printed as One Pair", False),
        (ROWS + "Winner: Player 0\n", "combination", "not found", False),
        (ROWS + "Winner: Player 0 (2)\n", "combination", "not found", True),
        (ROWS + "Winner: Player 0 (Dos Pares)\n", "combination", "not found", True),
    ],
)
def test_faulty_results_are_named(text, part, said, unreadable):
    (problem,) = result(text)
    assert said in problem.message.say()
    assert (problem.part, problem.unreadable) == (part, unreadable)


def test_a_missing_winner_is_doubted_only_if_something_was_not_read():
    assert [(p.part, p.unreadable) for p in result(ROWS)] == [("winner", False), ("combination", False)]
    assert [p.unreadable for p in result(ROWS + "Ganador: Player 0 (Two Pair)")] == [True, True]


@pytest.mark.parametrize(
    "line",
    [
        "플레이어 2은 승리하지 못했습니다",
        "플레이어 2는 우승하지 않았습니다",
        "승자는 플레이어 2가 아닙니다",
        "플레이어 2 승리 실패",
        "Player 2 did not win",
    ],
)
def test_a_true_word_on_who_did_not_win_costs_nothing(line):
    assert result(f"{ROWS}{line}\n{WINNER}") == []


def test_a_second_winner_among_unread_words_goes_to_a_person():
    assert {p.unreadable for p in result(f"{ROWS}Player 2 wins nada\n{WINNER}")} == {True}


def test_what_is_none_is_not_judged():
    assert READER.check_result((ROWS + "Winner: Player 2 (Flush)").encode(), HANDS, {}, None, None) == []
    assert [problem.part for problem in READER.check_result(b"", HANDS, {}, 0, None)] == ["cards", "winner"]


def test_other_combinations_are_judged_only_for_a_trusted_evaluator():
    text = ROWS.replace("CK", "CK (Flush)") + WINNER
    assert result(text) == []
    assert "is called Flush, but it is One Pair" in result(text, trusted=True)[0].message.say()
    triple = parse_cards("S9 D9 H9")
    assert READER.check_table(b"S9 D9 H9 (One Pair)", triple, ()) is None
    assert READER.check_table(b"S9 D9 H9 (One Pair)", triple, (), trusted=True)


def test_a_false_card_is_not_lost_by_reading_the_other_way():
    problem = READER.check_table("◆ 2 ◆ A ♣ 7 ◆ 8".encode(), parse_cards("D2 CA D7"), ())
    assert "is not among" in problem.message.say()


def test_prose_holds_no_cards():
    prose = "It's a draw, as the 1st and 4th had 2 cards. Player 2 wins with a Spade Flush. 다이! 200원"
    assert READER.cards_in(prose.encode()) == set()
    assert READER.cards_in("Player 2 ♠A".encode()) == set(parse_cards("SA"))


def test_a_rubric_adds_spellings():
    spellings = {"Two Pair": ("Dos Pares",), "s": ("Picas",), "Winner": ("Ganador",), "Player": ("Jugador",)}
    reader = OutputReader(Rules(spellings=spellings))
    assert table("Jugador 0: Picas A, H10, C2", reader) is None
    assert result(ROWS + "Ganador: Jugador 0 (dos pares)", reader) == []
    with pytest.raises(UsageError, match="'Two Pears'"):
        OutputReader(Rules(spellings={"Two Pears": ("x",)}))


def test_an_exact_match_shows_the_trailing_space():
    reader = OutputReader(Rules(exact_output=True))
    assert table("Player 0 table: SA H10 C2\n", reader) is None
    assert (
        "found 'Player 0 table: SA H10 C2 \\n'" in table("Player 0 table: SA H10 C2 \n", reader).message.say()
    )
    assert result(ROWS + WINNER, reader) == []
    assert [problem.part for problem in result(ROWS + WINNER + "Bye\n", reader)] == ["winner"]
    assert [problem.part for problem in result(ROWS.lower() + WINNER, reader)] == ["cards"]


SUIT_STYLES = ["C H D S", "c h d s", "♣ ♥ ◆ ♠", "Clover Heart Diamond Spade", "클로버 하트 다이아 스페이드"]
RANK_STYLES = [RANK_NAMES, RANK_NAMES | {10: "T"}, {rank: str(rank) for rank in RANK_NAMES}]


@st.composite
def styles(draw):
    """A function that prints a result, in one student's manner."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    suits, ranks = pick(*SUIT_STYLES).split(), pick(*RANK_STYLES)
    card = pick("{s}{r}", "{r}{s}", "{s} {r}", "{r} {s}", "[{s}-{r}]", "({r}, {s})", "\033[31m{s}{r}\033[0m")
    between = pick(" ", ", ", "\t", " | ", "\n")
    head = pick(
        "Player {} cards: ", "[player{}]\n", "P{} ", "플레이어 {} 카드 : ", "{}번 플레이어 - ", "Seat #{} -> "
    )
    last = pick(
        "Winner: Player {} ({})", "Player {} wins with {}!", "승자: 플레이어 {} [{}]", "WINNER\nP{}\n{}"
    )
    extra = pick("", "======\n", "Bank: 1500\n", "--- 결과 ---\n")
    encoding, newline = pick("utf-8", "cp949"), pick("\n", "\r\n")

    def printed(hands, winner, combination):
        rows = [
            head.format(seat) + between.join(card.format(s=suits[s - 1], r=ranks[r]) for r, s in hand) + "\n"
            for seat, hand in hands.items()
        ]
        text = extra + "".join(rows) + last.format(winner, Combination(combination).label) + "\n" + extra
        return text.replace("\n", newline).encode(encoding)

    return printed


@given(styles(), st.integers())
def test_any_style_passes_when_true_and_fails_on_any_one_lie(printed, seed):
    chance = random.Random(seed)
    for _ in range(3):
        deck, size = chance.sample(FULL_DECK, 52), chance.randint(5, 7)
        seats = sorted(chance.sample(range(4), chance.randint(1, 4)))
        hands = {seat: [deck.pop() for _ in range(size)] for seat in seats}
        winner, name = chance.choice(seats), chance.randrange(10)

        def faults(text):
            return [problem.part for problem in READER.check_result(text, hands, {}, winner, name)]  # noqa: B023

        assert faults(printed(hands, winner, name)) == []
        assert READER.announced(printed(hands, winner, name)) == (winner, name)
        assert READER.cards_in(printed(hands, winner, name)) == {c for hand in hands.values() for c in hand}
        assert faults(printed(hands, (winner + 1) % 4, name)) == ["winner"]
        assert faults(printed(hands, winner, (name + 1) % 10)) == ["combination"]
        for wrong in (hands[winner][1:], [*hands[winner], deck[0]], [deck[0], *hands[winner][1:]]):
            assert faults(printed(hands | {winner: wrong}, winner, name)) == ["cards"]


PIECES = [*(ROWS + WINNER).split(), *"\n-♠٣²'(_İ 번", "-1", "of", "1,000", "wins", "승자", "다이", "\033["]


@given(
    st.binary()
    | st.text().map(str.encode)
    | st.lists(st.sampled_from(PIECES)).map(lambda p: " ".join(p).encode())
)
def test_noise_is_never_a_pass_nor_a_crash(noise):
    assert READER.check_table(noise, parse_cards("S3 D3"), HIDDEN).message.say("ko")
    assert READER.check_result(noise, {3: parse_cards(DEAD)}, HANDS, 3, Combination.FLUSH, trusted=True)
    assert READER.cards_in(noise) <= set(FULL_DECK)
    assert len(READER.announced(noise)) == 2


@pytest.mark.parametrize(
    "piece", ["1", "1,", " ", "SA", "SA ", "Player ", "\033[", "two_", "Winner P0 SA Top\n"]
)
def test_long_repetition_is_read_to_the_end(piece):
    assert result(piece * (MOST_BYTES // len(piece)), trusted=True)


def test_a_line_of_its_own_must_name_a_seats_true_combination():
    assert result(ROWS + "Player 2 has One Pair\n" + WINNER, trusted=True) == []
    (problem,) = result(ROWS + "Player 2 has Two Pair\n" + WINNER, trusted=True)
    assert "is called Two Pair, but it is One Pair" in problem.message.say()
