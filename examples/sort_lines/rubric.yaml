format: 1
title: Sorting lines
assignment: console
build: {standard: c99, flags: [-Wall, -Wextra, -Werror, -pedantic]}
limits: {cpu_seconds: 2}
rules:
  task: "`sort_lines IN OUT` sorts the lines of IN into OUT. Given no files it sorts standard input. On misuse it says why on standard error and exits with 2."
  files: [sort_lines.c]
  model: model.c
  compare: exact
  checks:
    sort.input: {folder: tests}
    sort.files: {memory: true, cases: [{generate: 8, arguments: [in.txt, out.txt], files: {in.txt: "{0..20 times} {1..12 letters}\n"}, writes: [out.txt]}]}
    sort.misuse: {cases: [{arguments: [one.txt], exit_code: 2, stderr: true}, {arguments: [absent.txt, out.txt], exit_code: 2, stderr: true}]}
items: {package.build: 1, sort.input: 3, sort.files: 4, sort.misuse: 2}
