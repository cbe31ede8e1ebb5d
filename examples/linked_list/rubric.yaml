format: 1
title: A linked list
assignment: unit_tests
build: {standard: c++17, flags: [-Wall]}
limits: {cpu_seconds: 2}
rules:
  files: [list.cpp]
  model: model/
  starter: starter/
  tests: [list_test.cpp]
  checks:
    list.push: {tests: ["Push.*"], memory: true}
    list.remove: {tests: ["Remove.*"], memory: true}
    list.copy: {tests: ["Copy.*"], memory: true}
items: {list.push: 3, list.remove: 4, list.copy: {points: 3, hidden: true}}
