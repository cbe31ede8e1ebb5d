"""Other people's text, made safe to show."""

# Control characters could drive a terminal, and direction overrides could make a line read as another.
_STAND_INS = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\t\n"},
    0x7F: "\u2421",
    **dict.fromkeys([*range(0x80, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # a file name's undecodable bytes
}


def visible(text: str) -> str:
    """`text` with a symbol in place of each character that would act instead of showing."""
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_STAND_INS)


def lines_of(text: str) -> list[str]:
    """Lines as a compiler counts them; `str.splitlines` also breaks at form feeds and the like."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def number(value: float | None) -> str:
    """Points without trailing zeros, and a dash for none."""
    return "–" if value is None else f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
