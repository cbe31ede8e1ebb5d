"""The course's functions, as grading scripts them."""

table = None  # the binding of the case being run


def draw_card():
    if table.drawn >= len(table.deck):
        raise IndexError("the deck is empty")
    table.drawn += 1
    return table.deck[table.drawn - 1]


def load():
    return table.saved


def save(chips):
    table.saved = chips


def show_card(card):
    table.shown = card


def choose_discard():
    return table.pick % len(table.game.player)


def card_name(card):
    return str(card)
