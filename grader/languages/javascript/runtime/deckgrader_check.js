// Prints the syntax error of each file named, as JSON lines. Nothing is run.
"use strict";

const fs = require("fs");
const vm = require("vm");

for (const file of process.argv.slice(2)) {
  try {
    vm.compileFunction(fs.readFileSync(file, "utf8").replace(/^#!/, "//"), [], { filename: file });
  } catch (error) {
    const line = Number(/^.*:(\d+)\n/.exec(error.stack)?.[1] ?? 1);
    console.log(JSON.stringify(["error", file, line, `${error.name}: ${error.message}`]));
  }
}
