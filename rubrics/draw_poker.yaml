format: 1
title: Draw Poker
assignment: draw_poker

# The announced rulings. The handout states whichever are set here.
rules:
  # Weakest first. A hand's place here, from 0, is its usefulValue.
  order: [high_card, one_pair, two_pair, triple, straight, flush, full_house, four_of_a_kind, straight_flush, royal_flush]
  full_house: true                # if false, it is a triple
  wheel: true                     # A-2-3-4-5 is a straight
  ties: ranks                     # or push
  dealer: stands                  # or draws

limits:
  cpu_seconds: 20                 # for all of a submission's cases together

items:
  package.build: 5

  deal.hands: 4

  cards.marked: 4
  cards.unused: 5
  cards.random: 3

  change.chosen: 5
  change.dealer: 1
  change.once: 2

  hand.high_card: 2
  hand.one_pair: 3
  hand.two_pair: 3
  hand.triple: 2
  hand.straight: 4
  hand.flush: 3
  hand.full_house: 3
  hand.four_of_a_kind: 2
  hand.straight_flush: 2
  hand.ace: 2
  hand.royal_flush: 1
  hand.wheel: 2
  hand.keeps_cards: 1

  winner.combination: 4
  winner.ranks: 4
  winner.kickers: 3
  winner.ace: 2
  winner.draw: 2

  money.bet: 2
  money.limit: 2
  money.win: 2
  money.loss: 2
  money.push: 2
  money.cleared: 1

  rounds.cards: 3
  rounds.hands: 2

  comments.readable: {points: 10, manual: true, title: Commented and readable}
