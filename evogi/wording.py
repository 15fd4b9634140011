"""Numbers in sentences."""


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def counted(number: int, noun: str) -> str:
    """Such as "1 state", "1,024 states" or "2 classes"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def percent(share: float) -> str:
    """Only a perfect score is 100%."""
    return "100.0%" if share == 1 else f"{min(share, 0.999):.1%}"
