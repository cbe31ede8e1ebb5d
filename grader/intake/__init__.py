"""Finding, opening and decoding what students and TAs hand in."""
