// Loads your file as a plain script, as a web page would. You need not change or hand in this file.
"use strict";

const fs = require("fs");
const path = require("path");
const vm = require("vm");

// Returns a function that runs the file afresh with `given` in scope. That in turn returns the file's
// top-level variables and functions, as the properties of an object.
function compileScript(file, givenNames = []) {
  const filename = path.join(__dirname, file);
  const source = fs.readFileSync(filename, "utf8").replace(/^#!/, "//");
  // The inner function lets the file declare a name that it is also given.
  const body = `return (() => {${source}\n;return function () { return eval(arguments[0]); }; })();`;
  const run = vm.compileFunction(body, ["require", "module", "exports", ...givenNames], { filename });
  return (given = {}) => {
    const module = { exports: {} };
    const inside = run(require, module, module.exports, ...givenNames.map((name) => given[name]));
    const get = (_, name) => (typeof module.exports[name] === "function" ? module.exports[name] : inside(name));
    const set = (_, name, value) => (inside(`${name} = arguments[1]`, value), true);
    return new Proxy({}, { get, set });
  };
}

module.exports = { compileScript };
