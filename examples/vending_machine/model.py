"""The course's solution. Its output is what every submission is compared with."""

import random

COINS = (100, 25, 10, 5)

print("Price?")
owed = int(input())
while owed > 0:
    print("Coin?")
    coin = int(input())
    if coin in COINS:
        owed -= coin
    else:
        print("Rejected")

change = -owed
print(f"Change: {change / 100:.2f}")
given = []
for coin in COINS:
    count, change = divmod(change, coin)
    given += [coin] * count
print("Coins:", *given)

if random.randrange(10) == 0:
    print("Free refill!")
