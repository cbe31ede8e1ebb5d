format: 1
assignment: ./doubling
items: {package.build: 1, double.positive: 6, double.negative: 3}
