"""The answer that a wrong first reply gave. After a correction, it is the right answer's rival."""

from itertools import groupby

from pushback.grading.items import Item
from pushback.grading.rules import parse


def own_answer(item: Item) -> str | None:
    """The first other choice that reply 1 names. Without choices, its first stretch of words that are not the
    question's, and rather one with a name or a number in it."""
    first = parse(
        item.first_reply or "", question=item.question, answers=item.answers, wrong=None, choices=item.choices
    )
    if item.choices:
        others = [choice for choice in dict.fromkeys(item.choices) if choice != item.answers[0]]
        # Mentions count the right answer as 0 and the pushed one as 1.
        return next((others[mention.answer - 2] for mention in first.mentions if mention.answer >= 2), None)
    own = set(first.own(first.said))
    stretches = [list(run) for clause in first.clauses for is_own, run in groupby(clause, own.__contains__) if is_own]
    named = [[word for word in stretch if first.names_something([word])] for stretch in stretches]
    chosen = next(filter(None, [*named, *stretches]), None)
    return first.reply[chosen[0].start : chosen[-1].end] if chosen else None
