// The handout gives every rule. The game fills `hands` before it calls your functions.

// hands[0] is the player's cards, and hands[1] the host's or the opponent's.
let hands = [[], []];

// How the blackjack round ends for the player: 0 bust, 1 loss, 2 draw, 3 win with a blackjack, 4 win.
function result() {
  return 5;
}

// What the player can do: 0 bust, 1 blackjack, 2 double, hit or stand, 3 hit or stand.
function action_judge() {
  return -1;
}

// The suits and ranks of hands[n].
function suit_num(n) {
  return [];
}

// The best poker hand in hands[n]: its code, and then the ranks that break a tie.
function poker_hand(n) {
  return [10];
}

// Compares two answers of poker_hand: 0 if p0 wins, 1 if p1 wins, 2 for a draw, 99 for an error.
function poker_winner(p0, p1) {
  return 99;
}
