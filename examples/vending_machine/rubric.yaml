format: 1
title: Vending machine
assignment: console

rules:
  task: |
    Write a vending machine. It prints `Price?` and reads a price in cents. Then it prints `Coin?` and reads a
    coin until enough is paid. It takes coins of 5, 10, 25 and 100; for any other it prints `Rejected`.

    Once paid, it prints `Change:` and the change in dollars, and on the next line `Coins:` and the fewest
    coins that make it, largest first. Prices are multiples of 5. Last, it draws one random number from 0
    to 9, and prints `Free refill!` if that is 0.
  model: model.py
  rand: 5/10      # no refill, unless a case says otherwise
  checks:
    paying.prompts:
      about: Ask for each coin in turn, and reject those that the machine does not take.
      ignore_case: true
      cases:
        - dialogue: [30, 25, 5]
        - dialogue: [10, 3, 50, 10]
    change.amount:
      about: Print the change in dollars.
      pattern: 'Change:\s*\$?([\d.]+)'
      tolerance: 0.001
      cases:
        - "65\n100"
        - "25\n25"
        - generate: 5
          input: |
            {1..9}{0|5}
            {0..3 times} {5|10|7}
            100
    change.coins:
      about: Give the fewest coins, with one space between them and none at the end.
      compare: exact
      cases: ["60\n100", "5\n5"]
    refill.chance:
      about: One sale in ten wins a refill.
      pattern: (?i)free refill
      cases:
        - {input: "5\n5", rand: 0/10}
        - {generate: 3, input: "5\n5", rand: "{1..9}/10"}
    change.large_prices:
      cases:
        - generate: 5
          input: |
            {10..99}5
            {10 times} 100

limits: {cpu_seconds: 2, output_mb: 1}

items:
  package.build: 1
  paying.prompts: 3
  change.amount: 3
  change.coins: 3
  refill.chance: 2
  change.large_prices: {points: 3, hidden: true}
  comments.readable: {points: 5, manual: true, title: Commented and readable}

hidden:
  seed: replace this with words of your own
