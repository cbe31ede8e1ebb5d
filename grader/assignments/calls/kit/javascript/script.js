// Loads your file as a plain script, as a web page would. You need not change or hand in this file.
"use strict";

const fs = require("fs");
const path = require("path");
const vm = require("vm");

// Stands for any part of a page: it takes every call and every assignment, and holds nothing.
const EMPTY = { [Symbol.toPrimitive]: () => "", [Symbol.iterator]: () => [].values(), firstChild: null, lastChild: null };
const blank = new Proxy(function () {}, {
  get: (_, name) => (name in EMPTY ? EMPTY[name] : blank),
  set: () => true,
  apply: () => blank,
  construct: () => blank,
});
const PAGE = { window: globalThis, document: blank, alert: blank, addEventListener: blank, Image: blank, Audio: blank };

// Returns a function that runs the file afresh with `given` in scope. That in turn returns the file's
// top-level variables and functions, as the properties of an object.
function compileScript(file, givenNames = []) {
  const filename = path.join(__dirname, file);
  const source = fs.readFileSync(filename, "utf8").replace(/^#!/, "//");
  // A file that asks whether there is a page can do without one.
  if (!/typeof[\s(]+(window|document)\b/.test(source)) Object.assign(globalThis, PAGE);
  // The inner function lets the file declare a name that it is also given.
  const body = `return (() => {${source}\n;return function () { return eval(arguments[0]); }; })();`;
  const run = vm.compileFunction(body, ["require", "module", "exports", ...givenNames], { filename });
  return (given = {}) => {
    const module = { exports: {} };
    const inside = run(require, module, module.exports, ...givenNames.map((name) => given[name]));
    const get = (_, name) => (typeof module.exports[name] === "function" ? module.exports[name] : inside(name));
    const set = (_, name, value) => {
      try {
        inside(`${name} = arguments[1]`, value);
      } catch (error) {
        // An array declared with const can still be filled.
        if (!Array.isArray(inside(name))) throw error;
        inside(name).splice(0, Infinity, ...value);
      }
      return true;
    };
    return new Proxy({}, { get, set });
  };
}

module.exports = { compileScript };
