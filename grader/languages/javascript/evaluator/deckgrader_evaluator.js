// Runs the cases of `assignment: functions`, each on a fresh copy of the scripts. See functions/wire.py.
"use strict";

const fs = require("fs");
const path = require("path");
const vm = require("vm");
const { createRequire } = require("module");
const { scriptRand } = require("deckgrader_runtime");

const [MOST_VALUES, DEEPEST] = [400000, 90];

// Why a case can't go on: "missing" or "misfit", and a name or a reason.
class Refusal {
  constructor(kind, text) {
    Object.assign(this, { kind, text });
  }
}

function write(text, descriptor = 1) {
  const data = Buffer.from(text);
  for (let sent = 0; sent < data.length; ) {
    try {
      sent += fs.writeSync(descriptor, data, sent);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
  return true;
}

const say = (text) => write(`\x1edeckgrader ${text}\n`);
const inHex = (text) => Buffer.from(text).toString("hex");

function encode(value, words, room) {
  if (words.length > MOST_VALUES || !room) throw new RangeError();
  const list = (head, entries) => {
    words.push(head);
    for (const each of entries) encode(each, words, room - 1);
  };
  if (value == null) words.push("N");
  else if (typeof value === "boolean") words.push(value ? "T" : "F");
  else if (typeof value === "bigint" || Number.isSafeInteger(value)) words.push(`i${value}`);
  else if (typeof value === "number") words.push(`f${value}`);
  else if (typeof value === "string") words.push(`s${inHex(value)}`);
  else if (Array.isArray(value) || ArrayBuffer.isView(value)) list(`l${value.length}`, value);
  else if (value instanceof Set) list(`e${value.size}`, value);
  else if (value instanceof Map) list(`d${value.size}`, [...value].flat());
  else if ([Object.prototype, null].includes(Object.getPrototypeOf(value)) && !hasMethods(value))
    list(`d${Object.keys(value).length}`, Object.entries(value).flat());
  else words.push(`o${String(value.constructor?.name || "Object").replace(/\s/g, "+")}`);
  return words;
}

const hasMethods = (object) => Object.values(object).some((each) => typeof each === "function");

function written(value) {
  try {
    return encode(value, [], DEEPEST).join(" ");
  } catch {
    return "otoo+large+a+value";
  }
}

function report(error) {
  const classes = [];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) classes.push(kind.constructor?.name);
  const lines = error instanceof Error ? String(error.stack).split("\n") : [require("util").inspect(error)];
  const own = lines.filter((line) => !/^ +at .*(deckgrader_|node:)/.test(line));
  say(`!${classes.join(",").replace(/\s/g, "") || "null"} ${inHex(own.join("\n").slice(0, 8000))}`);
}

// Gives the means to run a script anew. It sees the names in `given`, and what it declares can be looked up.
function compile(file, given) {
  const text = fs.readFileSync(file, "utf8").replace(/^#!/, "//");
  const parameters = ["exports", "require", "module", "__filename", "__dirname"];
  const script = vm.compileFunction(`${text}\n;return (deckgrader) => eval(deckgrader);`, parameters, {
    filename: file,
    contextExtensions: [given],
  });
  const words = [...new Set(text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu))].filter((word) => !parameters.includes(word));
  return function run() {
    const module = { exports: {} };
    const declared = script.call(module.exports, module.exports, createRequire(file), module, file, path.dirname(file));
    function find(name) {
      const exported = Object(module.exports);
      if (Object.prototype.hasOwnProperty.call(exported, name)) return exported[name];
      if (typeof exported === "function" && exported.name === name) return exported;
      try {
        return words.includes(name) ? declared(name) : undefined;
      } catch {
        return undefined;
      }
    }
    return { find, words };
  };
}

// The function that finds a name in a fresh copy of the program.
function loader(setupFiles, files) {
  const given = Object.create(null);
  const [setup, scripts] = [setupFiles, files].map((each) => each.map((file) => compile(file, given)));
  const globals = new Set(Object.keys(globalThis));
  return () => {
    for (const name of Object.keys(globalThis)) if (!globals.has(name)) delete globalThis[name];
    for (const file of Object.keys(require.cache)) if (!/deckgrader_\w+\.js$/.test(file)) delete require.cache[file];
    for (const name in given) delete given[name];
    scriptRand([], 0);
    for (const { find, words } of setup.map((run) => run())) {
      const found = words.map((name) => [name, find(name)]);
      for (const [name, value] of found) if (value !== undefined && value !== globalThis[name]) given[name] = value;
    }
    const loaded = scripts.map((run) => run());
    return (name) => {
      const found = [given[name], ...loaded.map(({ find }) => find(name))].find((each) => each !== undefined);
      if (found === undefined) throw new Refusal("missing", name);
      return found;
    };
  };
}

function member(owner, name) {
  if (owner == null) throw new Refusal("misfit", `${owner} has no ${name}`);
  if (!(name in Object(owner))) throw new Refusal("missing", name);
  return owner[name];
}

function call(action, name, owner, values) {
  if (typeof action !== "function") throw new Refusal("misfit", `${name} is not a function`);
  const source = Function.prototype.toString.call(action);
  const isOldClass = !owner && /^[A-Z]/.test(name) && action.prototype && /\bthis\b/.test(source);
  return isOldClass || /^class\b/.test(source) ? new action(...values) : action.apply(owner, values);
}

function evaluate(words, variables, find) {
  const word = words.next().value;
  const text = word.slice(1);
  const next = () => evaluate(words, variables, find);
  const several = () => Array.from({ length: parseInt(text) }, next);
  const name = text.slice(text.indexOf(":") + 1);
  switch (word[0]) {
    case "N": return null;
    case "T": return true;
    case "F": return false;
    case "i": return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
    case "f": return Number(text);
    case "s": return Buffer.from(text, "hex").toString();
    case "l": case "t": return several();
    case "e": return new Set(several());
    case "d": {
      const pairs = Array.from({ length: parseInt(text) }, () => [next(), next()]);
      return pairs.every(([key]) => typeof key === "string") ? Object.fromEntries(pairs) : new Map(pairs);
    }
    case "v": return variables.has(name) ? variables.get(name) : find(name);
    case "=": return void variables.set(name, next());
    case "c": return call(variables.has(name) ? variables.get(name) : find(name), name, undefined, several());
    case "m": {
      const owner = next();
      return call(member(owner, name), name, owner, several());
    }
    case "a": return member(next(), name);
    case "r": {
      const owner = next();
      return call(member(owner, "slice"), "slice", owner, [0, next()]);
    }
    default: {
      const [owner, index] = [next(), next()];
      if (owner == null) throw new Refusal("misfit", `${owner} has no entries`);
      return owner instanceof Map ? owner.get(index) : owner[index < 0 ? owner.length + index : index];
    }
  }
}

function play(line, find) {
  const variables = new Map();
  for (const step of line.split("\t")) {
    try {
      say(`=${written(evaluate(step.split(" ").values(), variables, find))}`);
    } catch (error) {
      if (error instanceof Refusal) return say(`?${error.kind} ${inHex(error.text)}`);
      report(error);
    }
  }
}

function main() {
  const cases = fs.readFileSync(0, "utf8").split("\n").slice(0, -1);
  const parting = process.argv.indexOf("--");
  const [setup, files] = [process.argv.slice(2, parting), process.argv.slice(parting + 1)];
  process.argv.length = 2;
  // Written at once, so that what a call prints comes before its answer.
  for (const [stream, descriptor] of [["stdout", 1], ["stderr", process.env.DECKGRADER_STDERR ? 2 : 1]]) {
    const output = new (require("stream").Writable)();
    output.write = (text) => write(text, descriptor);
    Object.defineProperty(process, stream, { value: output });
  }
  try {
    const load = loader(setup, files);
    cases.forEach((line, index) => {
      const first = index ? null : load(); // a failure here is every case's
      const used = process.cpuUsage();
      say(`.${((used.user + used.system) / 1e6).toFixed(3)}`);
      play(line, first ?? load());
      say("$");
    });
  } catch (error) {
    report(error);
  }
  process.reallyExit(0);
}

main();
