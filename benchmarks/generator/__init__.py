"""A seeded generator of faithful edits, and of faults hidden in them, for any document that tieout reads."""
