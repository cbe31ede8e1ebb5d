"use strict";

const { counted, load, serve, watch } = require("./deckgrader_calls.js");
const script = require("./script.js").compileScript("judge.js");

// How many numbers come before the list of ranks, by code.
const LIST_STARTS = { 4: 1, 6: 2, 8: 2, 9: 1 };

function nested(code) {
  const start = LIST_STARTS[code[0]];
  return start ? [...code.slice(0, start), code.slice(start)] : code;
}

// The student's own may fill lists that poker_hand reads, so those are put right too.
function standIn(own, lists) {
  return (n) => {
    const theirs = own?.(n);
    lists.forEach((list, place) => Array.isArray(theirs?.[place]) && theirs[place].splice(0, Infinity, ...list));
    return lists.map((list) => [...list]);
  };
}

serve(() => {
  const judge = load(script);
  const ask = (name, ...values) => watch(name, () => judge[name](...values));
  return {
    hands: (...numbers) => watch("load", () => void (judge.hands = counted(numbers))),
    suit_num_gives: (callsOwn, ...numbers) =>
      watch("load", () => void (judge.suit_num = standIn(callsOwn ? judge.suit_num : null, counted(numbers)))),
    result: () => ask("result"),
    action_judge: () => ask("action_judge"),
    suit_num: (seat) => ask("suit_num", seat),
    poker_hand: (seat) => ask("poker_hand", seat),
    poker_winner: (...numbers) => ask("poker_winner", ...counted(numbers).map(nested)),
  };
});
