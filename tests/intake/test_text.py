import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.formats.file_names import readable
from grader.formats.text import decode
from grader.formats.yaml_files import load_yaml
from grader.intake.upload import upload_at
from grader.model.errors import UsageError
from tests.intake.inboxes import write

WORDS = {
    "cp949": ["패", "카드", "섞기", "홍길동", "똠방각하", "플러시 ♠", "ㅋㅋ"],
    "cp932": ["表", "手札", "カード", "役を判定する", "機能"],
    "cp1251": ["ход", "Колода", "крестики-нолики", "ничья", "ПОБЕДА", "и"],
    "cp1252": ["José", "Müller", "don’t", "Muñoz", "Émile", "größe"],
}


@pytest.mark.parametrize("encoding", WORDS)
@given(data=st.data())
def test_a_few_words_in_the_courses_own_code_page(encoding, data):
    words = data.draw(st.lists(st.sampled_from(WORDS[encoding]), min_size=1, max_size=5))
    text = f"#include <cstdlib>\n\n// {' '.join(words)}\nint deal() {{ return rand() % 52; }}\n"
    assert decode(text.encode(encoding), [encoding]).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
def test_unicode_comes_back_exactly(encoding, newline):
    lines = [f"int x; // {' '.join(words)}" for words in WORDS.values()]
    assert decode(newline.join(lines).encode(encoding)).text == "\n".join(lines)


@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(data):
    assert b"\r" not in decode(data).text.encode()


def test_one_damaged_byte_leaves_the_rest_of_utf_8_readable():
    assert decode("// 카드를 섞는다 ".encode() + b"\xff", ["cp949"]).text == "// 카드를 섞는다 \ufffd"


@pytest.mark.parametrize(
    ("encoding", "remark"),
    [
        ("cp949", "카드 섞기"),
        ("cp932", "役の表"),
        ("cp1251", "Тасуем колоду"),
        ("cp866", "Тасуем колоду карт"),
    ],
)
def test_one_remark_in_a_long_program_with_every_code_page_allowed(encoding, remark):
    text = f"// {remark}\n" + "int deal(int count) { return count + 1; }  // one more card\n" * 100
    assert decode(text.encode(encoding)).text == text


def test_a_rubric_names_its_code_pages(tmp_path, grader_for):
    source = "# Łączna liczba kart w ręce\n"
    rubric = "format: 1\nextends: card_judge\nencodings: [Windows-1250]\n"
    write(tmp_path, {"hw.yaml": rubric, "bad.yaml": rubric.replace("Windows-1250", "polish")})
    grader = grader_for(tmp_path / "hw.yaml")
    (name,) = grader.files["python"].required
    upload = upload_at(write(tmp_path / "work", {name: source.encode("cp1250")}))
    assert grader.open(upload).sources[name] == source
    with pytest.raises(UsageError, match=r"bad.yaml:3: `polish` is not an encoding"):
        grader_for(tmp_path / "bad.yaml")


@pytest.mark.parametrize("name", ["№1.zip", "÷", "aaa한.tar.gz"])
def test_a_name_that_is_already_text_is_not_guessed_at(name):
    assert readable(name) == name


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_yaml_and_names_in_utf_8_come_back_exactly(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "any.yaml"
    file.write_text("title: '" + text.replace("'", "''") + "'", "utf-8")
    assert load_yaml(file, dict[str, str]) == {"title": text}
    assert readable(text.encode()) == readable(text)
