// Makes a program repeatable and quick: scripted rand and Math.random, a fixed clock, no waiting.
// It is loaded before every program; a driver reaches it with require("deckgrader_runtime").
"use strict";

const RAND_MAX = 2 ** 31 - 1;
const START_TIME = 1_500_000_000_000;

let script, state, calls, clockReadings;

// rand() returns these raw values, and then the same stream as in C++.
function scriptRand(values, seed) {
  script = [...values];
  state = BigInt(seed >>> 0);
  calls = clockReadings = 0;
}

function rand() {
  if (calls++ < script.length) return script[calls - 1];
  state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
  return Number(state >> 33n);
}

const random = () => rand() / (RAND_MAX + 1);

// The clock stands still for a thousand readings a second, so that a loop that waits on it ends.
const now = () => START_TIME + Math.floor(clockReadings++ / 1000) * 1000;

// Timers fire in the order that they are due, without the wait.
const timers = new Map();
let timerClock = 0;
let lastTimer = 0;

function schedule(id, due, action) {
  timers.set(id, { due, action });
  setImmediate(fireNext);
  return id;
}

function fireNext() {
  if (!timers.size) return;
  const [id, timer] = [...timers].reduce((first, other) => (other[1].due < first[1].due ? other : first));
  timers.delete(id);
  timerClock = timer.due;
  timer.action();
}

globalThis.setTimeout = (action, delay, ...values) =>
  schedule(++lastTimer, timerClock + (+delay || 0), () => action(...values));
globalThis.setInterval = (action, delay, ...values) => {
  const id = ++lastTimer;
  const again = () => schedule(id, timerClock + (+delay || 1), () => (again(), action(...values)));
  return again();
};
globalThis.clearTimeout = globalThis.clearInterval = (id) => void timers.delete(id);

Math.random = random;
Date.now = now;
globalThis.Date = new Proxy(Date, {
  construct: (RealDate, values, target) => Reflect.construct(RealDate, values.length ? values : [now()], target),
});

// DECKGRADER_RAND holds the seed and then the raw values, with commas or spaces between.
const [seed = 0, ...values] = (process.env.DECKGRADER_RAND?.match(/-?\d+/g) ?? []).map(Number);
scriptRand(values, seed);

module.exports = { RAND_MAX, rand, random, scriptRand, randCalls: () => calls };
