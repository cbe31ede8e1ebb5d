// Shows what your functions answer: node main.js "0 12" "5 18 9"
"use strict";

const judge = require("./script.js").compileScript("judge.js")();
const [player = "0 13 26 12 25", opponent = "1 2 3 4 18"] = process.argv.slice(2);
judge.hands = [player, opponent].map((text) => (text.match(/\d+/g) ?? []).map(Number));

console.log("action_judge() =", judge.action_judge());
console.log("result() =", judge.result());
const codes = [0, 1].map((n) => {
  console.log(`suit_num(${n}) =`, judge.suit_num(n));
  const code = judge.poker_hand(n);
  console.log(`poker_hand(${n}) =`, code);
  return code;
});
console.log("poker_winner(p0, p1) =", judge.poker_winner(...codes));
