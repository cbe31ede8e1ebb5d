import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.formats.text import decode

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
    text = f"int x; // {' '.join(words)}\nint y;\n"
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
