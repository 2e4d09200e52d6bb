"""How many tokens a text takes, without any model's tokenizer."""


def tokens_in(text: str) -> int:
    """An estimate that errs on the high side for prose. Digits, signs and Chinese take about a token each."""
    letters = sum(map(text.count, " abcdefghijklmnopqrstuvwxyz"))
    return letters // 4 + (len(text) - letters) * 4 // 5 + 1
