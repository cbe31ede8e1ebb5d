format: 1
title: Special Blackjack
assignment: special_blackjack

# The announced rulings. The handout states whichever are set here.
rules:
  starting_chips: 100
  host_stands_on: 19              # or 17, 18
  double_stands: true
  draw_returns_bet: true
  blackjack_pays: [3, 2]
  two_blackjacks: draw            # or player, host
  long_21_is_blackjack: false
  special_cards: H2 D2 S5 H3 S3 C4 D4   # for effects 1 to 64, in the kit and in decks that name none
  chained_effects: false
  shield_lasts: round             # or game
  shield_works_once: true
  discard: chosen                 # or first
  hit_twice_stops_at_bust: true
  all_in: adds                    # or replaces
  half_bet_rounds: down           # or up

limits:
  cpu_seconds: 20                 # for all of a submission's cases together

items:
  package.build: 5

  steps.start: 1
  steps.deal: 3
  steps.check: 1
  steps.settle: 2
  steps.end: 2

  chips.first_time: 1
  chips.load: 2
  chips.save: 2

  bet.stake: 3
  bet.take_back: 1
  bet.limits: 2
  bet.confirm: 1

  play.hit: 3
  play.bust: 3
  play.stand: 2
  play.host: 4
  play.double: 3
  play.double_refused: 2

  payout.win: 3
  payout.loss: 3
  payout.draw: 2

  total.faces: 2
  total.aces: 3

  blackjack.check: 2
  blackjack.pays: 3
  blackjack.long_21: 1
  blackjack.both: 1

  rounds.fresh: 3

  special.judge: 3
  special.shield: 4
  special.peek: 4
  special.discard: 3
  special.see_host: 2
  special.hit_twice: 3
  special.all_in: 3
  special.half_bet: 2

  comments.readable: {points: 10, manual: true, title: Commented and readable}
