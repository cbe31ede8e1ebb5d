// Runs each case on a fresh copy of the student's script. The trace is described in trace.py.
"use strict";

const fs = require("fs");
const { Worker, isMainThread, workerData } = require("worker_threads");

const MOST_VALUES = 60;
const LOADING_TIMES = 4; // as long as a call
// Places in the memory that the watchdog shares.
const [CALLS, PATIENCE] = [0, 1];
const shared = isMainThread ? new Int32Array(new SharedArrayBuffer(8)) : workerData;

class Exit extends Error {}

function say(text) {
  const line = Buffer.from(`\x1edeckgrader ${text}\n`);
  for (let sent = 0; sent < line.length; ) {
    try {
      sent += fs.writeSync(1, line, sent);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

const wellFormed = (text) => Buffer.from(text).toString();
const fault = (kind, report) => say("!" + JSON.stringify([kind, wellFormed(report.slice(0, 8000))]));

function plain(value, depth = 4) {
  if (value == null || typeof value === "boolean" || Number.isFinite(value)) return value ?? null;
  if (depth && (Array.isArray(value) || ArrayBuffer.isView(value)))
    return Array.from(value.slice(0, MOST_VALUES), (each) => plain(each, depth - 1));
  return wellFormed((typeof value === "object" ? require("util").inspect(value) : String(value)).slice(0, 200));
}

// Calls the student's code through `action`, and records what that returns.
function watch(name, action, numbers = [], times = 1) {
  say([`>${name}`, ...numbers].join(" "));
  Atomics.store(shared, PATIENCE, process.argv[2] * times);
  Atomics.add(shared, CALLS, 1);
  const value = action();
  say("=" + JSON.stringify(plain(value)));
  return value;
}

function load(script, given) {
  let loaded;
  watch("load", () => void (loaded = script(given)), [], LOADING_TIMES);
  return loaded;
}

// The lists in `numbers`, each of which comes after its length.
function counted(numbers) {
  const lists = [];
  for (let at = 0; at < numbers.length; at += numbers[at] + 1) lists.push(numbers.slice(at + 1, at + 1 + numbers[at]));
  return lists;
}

// `bind` is called anew for each case, and returns a function for each command.
function serve(bind) {
  const cases = fs.readFileSync(0, "utf8").split("\n").filter(Boolean);
  const leave = process.reallyExit.bind(process);
  new Worker(__filename, { workerData: shared, execArgv: [], stdout: true, stderr: true });
  for (const stream of ["stdout", "stderr"]) {
    const nowhere = new (require("stream").Writable)();
    nowhere.write = () => true;
    Object.defineProperty(process, stream, { value: nowhere });
  }
  for (const method of ["log", "info", "debug", "warn", "error"]) console[method] = () => {};
  if (process.env.DECKGRADER_STDERR) {
    process.stderr.write = (text) => fs.writeSync(2, text) > 0;
    console.warn = console.error = (...values) => void process.stderr.write(require("util").format(...values) + "\n");
  }
  process.exit = () => {
    throw new Exit("exit");
  };
  for (const line of cases) {
    say(".");
    try {
      const commands = bind();
      for (const [command, ...numbers] of line.split(";").map((text) => text.split(" ")))
        commands[command](...numbers.map(Number));
    } catch (error) {
      fault(error instanceof Exit ? "exit" : "throw", error instanceof Error ? error.stack : String(plain(error)));
    }
  }
  leave(0);
}

// A timeout of the vm module would count the time spent waiting for a busy machine.
function watchdog() {
  const milliseconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  let [calls, since] = [-1, 0];
  while (calls !== Atomics.load(shared, CALLS) || milliseconds() - since < Atomics.load(shared, PATIENCE) || !calls) {
    if (calls !== Atomics.load(shared, CALLS)) [calls, since] = [Atomics.load(shared, CALLS), milliseconds()];
    Atomics.wait(shared, CALLS, calls, 50);
  }
  const report = (frames) => {
    fault("hang", ["TimeoutError", ...frames].join("\n"));
    process.kill(process.pid, "SIGKILL");
  };
  setTimeout(() => report([]), 2000);
  const session = new (require("inspector").Session)();
  const files = {};
  session.connectToMainThread();
  session.on("Debugger.scriptParsed", ({ params }) => (files[params.scriptId] = params.url));
  const line = ({ functionName, location }) =>
    `    at ${functionName || "<anonymous>"} (${files[location.scriptId]}:${location.lineNumber + 1}:1)`;
  session.on("Debugger.paused", ({ params }) => report(params.callFrames.map(line)));
  session.post("Debugger.enable");
  session.post("Debugger.pause");
}

if (!isMainThread) watchdog();

module.exports = { counted, load, serve, watch };
