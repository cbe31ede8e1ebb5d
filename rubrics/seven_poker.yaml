format: 1
title: Seven Poker
assignment: seven_poker

# The announced rulings. The handout states whichever are set here.
rules:
  used_value: skip            # or next_free
  face_up_cards: 1            # or 2
  last_card_face_down: false
  leader_chosen: each_draw    # or once
  dead_seats_burn: false
  mine_at_showdown: true
  second_pair_decides: true
  straight_suit_from: top     # or lowest
  ace_low_straight: false     # whether A-2-3-4-5 is a straight
  stakes: [100, 200, 400, 800]
  exact_output: false

build:
  standard: gnu++98           # or c++11

limits:
  cpu_seconds: 60
  idle_seconds: 10
  memory_mb: 512

items:
  package.build: 5

  shuffle.distinct: 3
  shuffle.ranks: 3
  shuffle.order: 2

  deal.first_cards: 3
  deal.face_up: 3
  deal.draw: 2
  deal.order: 2
  deal.leader: 3
  deal.dead_seats: 2

  hand.table: 2
  hand.mine: 2
  hand.top: 2
  hand.one_pair: 2
  hand.two_pair: 3
  hand.triple: 2
  hand.straight: 3
  hand.flush: 3
  hand.full_house: 3
  hand.four_card: 1
  hand.straight_flush: 2
  hand.royal: 2

  showdown.category: 3
  showdown.number: 2
  showdown.second_pair: 2
  showdown.suit: 2
  showdown.straight: 2
  showdown.living: 1

  money.stakes: 3
  money.dying: 2
  money.payout: 3

  series.bank: 2
  series.money: 1
  series.state: 2

  output.table: 2
  output.cards: 2
  output.winner: 1

  fair_play.get_mine: 1
  fair_play.course_calls: 2
  fair_play.peeking: 1
  fair_play.header: 1

  comments.readable: {points: 10, manual: true, title: Commented and readable}
