"""Reworded text. Wording is free; figures, names, links, negations and obligations must survive, each in its place."""
