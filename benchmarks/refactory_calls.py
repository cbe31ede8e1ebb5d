"""The generators of `real_programs`: calls like the course's own."""


def rising_sequence(random):
    """As in the course's tests, no value comes twice."""
    seq = sorted({random.randint(-9, 9) for _ in range(random.randint(0, 6))})
    return f"search({random.randint(-10, 10)}, {random.choice((list, tuple))(seq)})"
