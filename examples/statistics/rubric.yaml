format: 1
title: Mean, median and mode
assignment: unit_tests
limits: {cpu_seconds: 2}
rules:
  task: Write `mean`, `median` and `mode` of a list of numbers. Raise `ValueError` for an empty list, and leave the list as it is. Of several modes, give the smallest.
  files: [stats.py]
  model: model/
  tests: [test_stats.py]
  checks:
    stats.mean: {tests: ["test_mean*"]}
    stats.median: {tests: ["test_median*"]}
    stats.mode: {tests: ["test_mode*"]}
partial_credit: true
items: {stats.mean: 3, stats.median: 4, stats.mode: {points: 3, hidden: true}}
