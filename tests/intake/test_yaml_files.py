import json
from contextlib import suppress
from typing import Annotated, Literal

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from grader.assignments.seven_poker.decks import SevenPokerDeck
from grader.formats.yaml_files import load_yaml, parse_yaml
from grader.model.errors import UsageError


class Item(msgspec.Struct):
    points: Annotated[float, msgspec.Meta(ge=0)]
    manual: bool = False


class Sheet(msgspec.Struct):
    format: Literal[1]
    title: str = ""
    order: Literal["first", "last"] = "first"
    seats: tuple[int, ...] = ()
    cap: float | str | None = None
    items: dict[str, Item] = {}

    def __post_init__(self):
        if len(self.seats) > 4:
            raise ValueError("`seats` holds at most four")


CLEAN = "format: 1\ntitle: 세븐 포커\nitems:\n  deal:\n    points: 2.5\n    manual: true\nseats:\n  - 1\n"
SHEET = Sheet(1, "세븐 포커", seats=(1,), items={"deal": Item(2.5, True)})


def sheet(text):
    return parse_yaml("format: 1\n" + text, "a.yaml").convert(Sheet)


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "cp949", "utf-16")),
        *(CLEAN.replace("\n", newline).encode() for newline in ("\r\n", "\r", " \t\n")),
        *(CLEAN.replace("  ", indent).encode() for indent in ("\t", "\xa0\xa0", "\u3000")),
        CLEAN.replace("true", "Yes").replace("2.5", '"2.5"').replace("- 1", "- 1.0").encode(),
        f"---\n{CLEAN}---\n".encode(),
    ],
)
def test_yaml_as_people_save_it(tmp_path, data):
    (tmp_path / "a.yaml").write_bytes(data)
    assert load_yaml(tmp_path / "a.yaml", Sheet) == SHEET


@pytest.mark.parametrize("text", ["no", "on", "007", "1.10", "23:59", "2016-04-12", "1e3", "null", "0x10"])
def test_text_stays_as_written(text):
    assert sheet(f"title: {text}").title == text


def test_numbers_are_decimal_and_unions_follow_the_spelling():
    assert sheet("seats: [010]").seats == (10,)
    assert [sheet(f"cap: {text}").cap for text in ("10", "10%", "'10'", "")] == [10, "10%", "10", None]
    assert parse_yaml("[no, true, 1:30, 007, 3, ~]", "").plain() == ["no", True, "1:30", "007", 3, None]


def test_anchors_and_merge_keys():
    items = sheet("items:\n  a: &a {points: 1, manual: true}\n  b: {<<: *a, points: 2}").items
    assert items == {"a": Item(1, True), "b": Item(2, True)}


def test_a_deck_in_lower_case_and_on_one_line():
    deck = parse_yaml("format: 1\ngames:\n- {cards: sa h10, dies: {1: 2}}", "").convert(SevenPokerDeck)
    upper = parse_yaml(deck.on_one_line().replace("sa h10", "SA H10"), "--case").convert(SevenPokerDeck)
    assert deck.games[0].plan() == upper.games[0].plan()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("title: a\ntitle: b", "3: `title` is already set on line 2"),
        ("items:\n  a:\n    pionts: 1", "4: unknown key `pionts`; did you mean `points`?"),
        ("items:\n  a:\n    manual: no", "3: `points` is missing"),
        ("items:\n  a:\n    points: -1", "4: `points` must be at least 0"),
        ("items:\n  a:\n    points: 2,5", "4: `points` must be a number, such as 2.5, not `2,5`"),
        ("items:\n  a:\n    points: .nan", "4: `points` must be a number"),
        ("items:\n  a:\n    points:1", "3: expected lines of `key: value` (with a space"),
        ("order: frist", "2: `order` can't be `frist`; did you mean `first`?"),
        ("seats: 1", "2: `seats` must be a list"),
        ("seats:\n- 1\n- 1.5", "4: this entry must be a whole number"),
        ("title: x\nseats: [1, 2, 3, 4, 5]", "3: `seats` holds at most four"),
        ("title: Part 1: dealing", "in quotes"),
        ("title: 'open\n\n\n", "2: found unexpected end of stream; close the quotation mark"),
        ("seats: [1, 2\n\ntitle: x", "close the bracket"),
        ("title: !!python/name:os.getcwd", "2: tags are not read"),
        ("title: &a [*a]", "2: no `&a` comes before"),
        ("title: a\x1b", "2: the character '\\x1b' is not text"),
        ("---\ntitle: x", "3: a second document"),
        ("items:\n  a:\n\tpoints: 1", "4: the meaning depends on the width of a tab"),
    ],
)
def test_an_error_gives_file_line_and_fix(text, says):
    with pytest.raises(UsageError, match=r"^a\.yaml:\d+: [^\n]+$") as error:
        sheet(text)
    assert says in str(error.value)


def test_a_newer_format_is_refused_before_its_keys():
    with pytest.raises(UsageError, match=r"a\.yaml:2: format 2 is newer .* upgrade"):
        parse_yaml("novelty: 1\nformat: 2", "a.yaml")


def test_a_missing_file(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.yaml: can't be read"):
        load_yaml(tmp_path / "absent.yaml", Sheet)


def test_a_merge_blames_the_file_at_fault():
    base = parse_yaml("format: 1\nitems:\n  a: {points: 1}\n  b: {points: x}", "base.yaml")
    mended = parse_yaml("items:\n  a: {manual: true}\n  b: {points: 2}", "own.yaml").over(base)
    assert mended.convert(Sheet).items == {"a": Item(1, True), "b": Item(2)}
    with pytest.raises(UsageError, match=r"base\.yaml:4:"):
        parse_yaml("items:\n  a: {points: 3}", "own.yaml").over(base).convert(Sheet)


@given(st.dictionaries(st.text("ab.1 :#"), st.lists(st.text("no07:#-'\" \n\t한"), max_size=3), max_size=4))
def test_what_other_programs_write_comes_back(data):
    for text in (yaml.safe_dump(data, allow_unicode=True), json.dumps(data)):
        assert parse_yaml(text, "").convert(dict[str, list[str]]) == data


PIECES = [*"[]{}&*!|>'\"#%?,\t\n\n ", "items", "seats", "points", ": ", "- ", "1", "a", "<<", "---"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_is_a_value_or_a_message(text):
    with suppress(UsageError):
        assert sheet(text).format == 1
