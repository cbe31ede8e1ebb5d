from deckgrader_calls import counted, load, serve, watch

# How many numbers come before the list of ranks, by code.
LIST_STARTS = {4: 1, 6: 2, 8: 2, 9: 1}


def nested(code):
    start = LIST_STARTS.get(code[0])
    return [*code[:start], code[start:]] if start else code


class Binding:
    def __init__(self):
        self.judge = load("judge")

    def __getattr__(self, function):
        return lambda *seat: watch(function, lambda: getattr(self.judge, function)(*seat))

    def hands(self, *numbers):
        self.judge.hands = counted(numbers)

    def suit_num_gives(self, calls_own, *numbers):
        own = self.judge.suit_num if calls_own else lambda n: ()

        def stand_in(n):
            # The student's own may fill lists that poker_hand reads, so those are put right too.
            if isinstance(lists := own(n), list | tuple):
                for theirs, right in zip(lists, counted(numbers), strict=False):
                    if isinstance(theirs, list):
                        theirs[:] = right
            return counted(numbers)

        self.judge.suit_num = stand_in

    def poker_winner(self, *numbers):
        watch("poker_winner", lambda: self.judge.poker_winner(*map(nested, counted(numbers))))


serve(Binding)
