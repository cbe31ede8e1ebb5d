format: 1
about: The ace beats the king.
ranks: [1, 13]
