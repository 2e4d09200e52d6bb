"""What it costs to send a parcel."""

from decimal import ROUND_HALF_UP, Decimal

BASE_PRICES = {"home": "3.20", "europe": "8.90", "world": "14.50"}
MAX_GRAMS = 20000


def check_weight(weight):
    """Refuse a parcel that no carrier will take."""
    if not 0 < weight <= MAX_GRAMS:
        raise ValueError("a parcel weighs between 1 g and 20 kg")


def to_cents(amount):
    """Round as the till does, with halves going up."""
    return amount.quantize(Decimal("0.01"), rounding=ROUND_HALF_UP)


def zone_of(country):
    """Name the zone of a two-letter country code."""
    if country == "IE":
        return "home"
    if country in ("AT", "BE", "DE", "DK", "ES", "FI", "FR", "IT", "NL", "PL", "PT", "SE"):
        return "europe"
    return "world"


def billable_weight(weight, sides):
    """Charge a light but bulky parcel by its volume."""
    length, width, height = sides
    # Carriers count 5,000 cubic centimetres as a kilogram.
    by_volume = length * width * height // 5
    return max(weight, by_volume)


def weight_charge(weight, zone):
    """Charge for each half kilogram that is begun after the first."""
    steps = max(0, -(-weight // 500) - 1)
    per_step = {"home": "0.45", "europe": "1.35", "world": "3.10"}[zone]
    return steps * Decimal(per_step)


def oversize_charge(sides):
    """Add a flat fee for a parcel that cannot ride the belt."""
    longest = max(sides)
    girth = 2 * (sum(sides) - longest)
    if longest > 120 or longest + girth > 300:
        return Decimal("24.00")
    return Decimal("0")


def insurance(value):
    """Cover what the goods are worth beyond the first 50."""
    if value <= 50:
        return Decimal("0")
    return max(Decimal("1.50"), (value - 50) * Decimal("0.012"))


def discount_rate(parcels_last_month):
    """Give regular senders the best tier that they have reached."""
    for least, rate in ((500, "0.18"), (100, "0.10"), (20, "0.04")):
        if parcels_last_month >= least:
            return Decimal(rate)
    return Decimal("0")


def delivery_days(zone, express):
    """Give the earliest and latest working day."""
    first, last = {"home": (1, 2), "europe": (3, 6), "world": (6, 15)}[zone]
    if express:
        return max(1, first // 2), max(1, last // 3)
    return first, last


def quote(country, weight, sides, value=0, express=False, parcels_last_month=0):
    """Price one parcel, with tax where it is due."""
    check_weight(weight)
    zone = zone_of(country)
    carriage = Decimal(BASE_PRICES[zone]) + weight_charge(billable_weight(weight, sides), zone)
    if express:
        carriage *= Decimal("1.75")
    # The discount is on carriage alone, never on fees.
    carriage *= 1 - discount_rate(parcels_last_month)
    net = to_cents(carriage + oversize_charge(sides) + insurance(value))
    tax = Decimal("0") if zone == "world" else to_cents(net * Decimal("0.23"))
    return {"net": net, "tax": tax, "total": net + tax, "days": delivery_days(zone, express)}


def cheapest_split(country, weight, sides):
    """Say whether one, two or three equal parcels cost least."""
    totals = {}
    for count in (1, 2, 3):
        share = -(-weight // count)
        if share <= MAX_GRAMS:
            totals[count] = count * quote(country, share, sides)["total"]
    if not totals:
        raise ValueError("too heavy even for three parcels")
    return min(totals, key=totals.get)
