"""Guessing a row's next tokens from its own text, so that one pass can confirm several.

Replies repeat their question, and thoughts repeat themselves. A guess is kept only where the model would have drawn
that very token, so drafts change how many passes a reply takes, and not what it says.
"""

from collections.abc import Sequence

LONGEST_MATCH, LONGEST_DRAFT = 32, 15


def draft(tokens: Sequence[int], least_chance: float, most: int) -> list[int]:
    """What followed the last time that `tokens` ended as they do now. It goes on for up to `most` tokens, while the
    chance that all of them are right is at least `least_chance`."""
    matched, end = _longest_repeat(tokens)
    guessed, chance = [*tokens[end:][:LONGEST_DRAFT]], 1.0
    for length in range(min(most, LONGEST_DRAFT)):
        # The longer a copy has gone on, the likelier it goes on for one more token.
        chance *= (matched + length) / (matched + length + 2)
        if chance < least_chance:
            return guessed[:length]
        guessed.append(guessed[length])  # a copy that catches up with itself is a loop
    return guessed[: min(most, LONGEST_DRAFT)]


def _longest_repeat(tokens: Sequence[int]) -> tuple[int, int]:
    """The length of the longest ending that has occurred before, and where its last earlier occurrence ends."""
    text, found = "".join(map(chr, tokens)), (0, len(tokens))  # as text, for Python's fast search
    for length in range(1, min(LONGEST_MATCH, len(text)) + 1):
        if (start := text.rfind(text[-length:], 0, -1)) < 0:
            break
        found = length, start + length
    return found
