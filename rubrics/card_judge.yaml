format: 1
title: Card Judge
assignment: card_judge

# The announced rulings. The handout states whichever are set here.
rules:
  bust_may_be_a_loss: true        # result may give 1 for a bust
  two_blackjacks: draw            # or player, host
  long_21_is_blackjack: false
  suit_num_form: two_lists        # or pairs
  list_order: strongest_first     # or weakest_first
  wheel: true                     # A-2-3-4-5 is a straight
  third_pair_kicker: true

limits:
  cpu_seconds: 20                 # for all of a submission's cases together

items:
  package.build: 5

  action.choices: 2
  action.bust: 2

  result.higher: 3
  result.draw: 2
  result.bust: 2
  result.host_bust: 2

  total.faces: 2
  total.aces: 3

  blackjack.natural: 3
  blackjack.long_21: 2
  blackjack.both: 1

  cards.player: 3
  cards.opponent: 1

  hand.high_card: 1
  hand.one_pair: 2
  hand.two_pair: 2
  hand.triple: 2
  hand.straight: 3
  hand.flush: 3
  hand.full_house: 2
  hand.four_of_a_kind: 2
  hand.straight_flush: 2
  hand.kickers: 3
  hand.ace: 3
  hand.royal_flush: 1
  hand.wheel: 2
  hand.too_few: 1
  hand.form: 1

  holdem.best_five: 3
  holdem.straight: 2
  holdem.straight_flush: 2
  holdem.full_house: 2
  holdem.three_pairs: 2

  calls.opponent: 1
  calls.again: 1

  winner.combination: 3
  winner.ranks: 3
  winner.kickers: 3
  winner.ace: 2
  winner.draw: 2
  winner.error: 1

  comments.readable: {points: 10, manual: true, title: Commented and readable}
