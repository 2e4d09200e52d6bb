"""The text of an address label."""

LINE_WIDTH = 35


def label(name, street, town, postcode, country, weight):
    lines = [name, street, f"{postcode} {town}".upper(), country]
    if any(len(line) > LINE_WIDTH for line in lines):
        raise ValueError("a line is too long for the label")
    return "\n".join([*lines, f"{weight / 1000:.2f} kg"])


def check_digit(serial):
    total = sum(int(digit) * factor for digit, factor in zip(serial, (8, 6, 4, 2, 3, 5, 9, 7)))
    return {10: 0, 11: 5}.get(11 - total % 11, 11 - total % 11)
