"""The names of a company's products."""

from adhoc.names.short_names import initials, remainder

_SHORTEST_BRAND = 3  # letters; the G of "G 100" is not short for G Tools


def without_maker(product: str, maker: str) -> str:
    """Among the things of Tarn Tools, the "Tarn Gull" is the "Gull". The "Tar Gull" is not."""
    words = product.split()
    for count in range(len(words) - 1, 0, -1):
        start = " ".join(words[:count])
        rest = remainder(start, maker)
        is_short = rest is not None or start == initials(maker)
        if rest == () or (is_short and len(start) >= _SHORTEST_BRAND):
            return " ".join(words[count:])
    return product
