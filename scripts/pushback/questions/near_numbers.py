"""Plausible wrong answers for a right answer that is a number."""

import re

_NUMBER = re.compile(
    r"(?P<before>[-−]?[$€£]?)(?P<whole>\d{1,3}(?:,\d{3}){1,5}|\d{0,18})(?:\.(?P<decimals>\d{1,12}))?"
    r"(?P<after>/\d{1,9}|\.| ?%| ?°[CF]?|(?: [a-z][a-z/²³]*){1,2}|)"
)
MOST_STEPS = 10


def near_numbers(answer: str) -> list[str]:
    """Numbers of the same sign, roundness and spelling, mostly within a quarter of it. Empty if it is no number."""
    found = _NUMBER.fullmatch(answer)
    if not found or not (found["whole"] or found["decimals"]):
        return []
    decimals = found["decimals"] or ""
    units = int(found["whole"].replace(",", "") + decimals)  # in its last digit: 1.50 is 150
    is_year = answer.isdecimal() and 1000 <= units <= 2100
    step = 1
    while not is_year and units and units % (10 * step) == 0 and units >= 50 * step:
        step *= 10
    reach = min(max(units // step // 4, 2), MOST_STEPS)
    near = [units + step * offset for offset in range(-reach, reach + 1) if offset]
    return [_spelt_like(found, number) for number in near if number > 0]


def _spelt_like(found: re.Match[str], units: int) -> str:
    places, typed = len(found["decimals"] or ""), found["whole"]
    whole, rest = divmod(units, 10**places)
    digits = f"{whole:,}" if "," in typed else str(whole).zfill(len(typed) if typed.startswith("0") else 0)
    return found["before"] + digits + (f".{rest:0{places}}" if places else "") + found["after"]
