format: 1
title: High card
assignment: high_card.py
decks: [decks]
limits: {cpu_seconds: 5}
items:
  package.build: 2
  hand.highest: 5
  hand.sum: 3
  comments.readable: {points: 4, manual: true, title: "Readable {code}"}
