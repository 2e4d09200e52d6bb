#!/usr/bin/env python3
"""Work out what a parcel costs to send."""

import math

FUEL_SURCHARGE = 0.075  # reviewed each quarter
RATES = {
    "domestic": 4.20,
    "europe": 9.85,
    "overseas": 17.40,
}


def volume(length, width, height):
    return length * width * height / 1000


# Carriers charge for whichever is greater: what the parcel weighs,
# or the room that it takes up.
def billable_weight(kilograms, litres):
    return math.ceil(max(kilograms, litres / 5))


def insurance(value):
    """Cover is free up to 50 euros."""
    if value <= 50:
        return 0
    return round(value * 0.012, 2)


class Parcel:
    def __init__(self, zone, kilograms, litres):
        self.zone = zone
        self.weight = billable_weight(kilograms, litres)

    @property
    def oversize(self):
        return self.weight > 31

    def price(self):
        return RATES[self.zone] * self.weight * (1 + FUEL_SURCHARGE)
