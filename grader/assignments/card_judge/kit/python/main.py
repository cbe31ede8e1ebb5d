"""Shows what your functions answer: python3 main.py "0 12" "5 18 9"."""

import sys

import judge

texts = sys.argv[1:] if len(sys.argv) == 3 else ["0 13 26 12 25", "1 2 3 4 18"]
judge.hands = [[int(card) for card in text.split()] for text in texts]

print("action_judge() =", judge.action_judge())
print("result() =", judge.result())
codes = []
for n in (0, 1):
    print(f"suit_num({n}) =", judge.suit_num(n))
    codes.append(judge.poker_hand(n))
    print(f"poker_hand({n}) =", codes[n])
print("poker_winner(p0, p1) =", judge.poker_winner(*codes))
