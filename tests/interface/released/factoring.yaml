format: 1
assignment: factoring.py
limits: {cpu_seconds: 2}
items:
  package.build: 1
  factors.pair: 9
