def mean(numbers):
    if not numbers:
        raise ValueError("no numbers")
    return sum(numbers) / len(numbers)


def median(numbers):
    ordered, middle = sorted(numbers), len(numbers) // 2
    return ordered[middle] if len(numbers) % 2 else mean(ordered[middle - 1 : middle + 1])


def mode(numbers):
    return max(sorted(numbers), key=numbers.count)
