"""Which numbers are only a reply's working: operands, parts of a formula and results on the way to the last one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from pushback.grading import cues
from pushback.grading.clauses import text_of
from pushback.grading.mentions import Mention
from pushback.questions.numbers import value_of
from pushback.questions.words import Word

_OPERATORS = {"+", "-", "×", "÷", "/", "^", "plus", "minus", "times", "x", "multiplied", "divided"}
_EQUALS = {"=", "≈", "equals", "equal", "is", "gives", "makes", "leaves", "get", "yields", "→"}
_BOUNDS = {"<", ">", "≤", "≥", "≠"}
_PREFIXES = {"√", "∛", "∜", "^", "±", "¬", "-", "/"}
_SETTING = {"in", "after", "for", "on", "over", "per", "the", "all", "those", "these"}  # "after 2 days" is no result
_DASH = re.compile(r"[ )}]*[-−–][ ({\\$€£]*")
_REACH = 4  # an operator may be this many words from its number: "8 jars of jam × 3"


@dataclass(frozen=True)
class _Step:
    operands: list[int]  # places among the reply's words
    result: int | None


def without_working(reply: str, said: list[Word], mentions: list[Mention], asked: set[str]) -> list[Mention]:
    """The mentions that are left. `asked` holds the question's words."""
    mentions = [mention for mention in mentions if mention.lettered or not _is_part_of_formula(said, mention)]
    if not any(said[mention.first].written for mention in mentions):
        return mentions
    steps = sorted([*_steps(reply, said), *_steps_in_words(said)], key=lambda step: step.result or step.operands[-1])
    solving = list(_without_checks(said, steps, asked))
    working = {place for step in steps for place in step.operands} | _superseded(said, steps, solving)
    # In "She has 8 jars. 8 × 3 = 24", the first 8 leads up to the calculation too.
    last_use = {said[place].key: place for step in solving for place in step.operands}
    final = said[solving[-1].result].key if solving and solving[-1].result is not None else None

    def is_working(mention: Mention) -> bool:
        key = said[mention.first].key
        has_more_numbers = any(word.written for word in said[mention.first + 1 : mention.last + 1])
        if mention.lettered or has_more_numbers or not said[mention.first].written:
            return False
        leads_up = final not in (None, key) and last_use.get(key, -1) > mention.first
        return mention.first in working or (leads_up and not _is_announced(said, mention))

    return [mention for mention in mentions if not is_working(mention)]


def _is_part_of_formula(said: list[Word], mention: Mention) -> bool:
    """The 2 of √2, 2π and x < 2, or the x > 3 of 2x > 3."""
    first, last = said[mention.first], said[mention.last]
    inside = said[mention.first : mention.last + 1]
    is_variable = len(inside) == 1 and len(first.key) == 1 and first.raw.islower()
    if not is_variable and not any(word.written or not word.key[0].isalnum() or word.key == "pi" for word in inside):
        return False
    before = [w for w in said[max(mention.first - 2, 0) : mention.first] if w.sentence == first.sentence]
    after = [w for w in said[mention.last + 1 : mention.last + 3] if w.sentence == last.sentence]
    left, right = before[-1].key if before else "", after[0].key if after else ""
    if left in _PREFIXES or (left in _BOUNDS and len(before) > 1) or right in {"^", "√", "!", "pi", "squared", "cubed"}:
        return not (right == "pi" and after[0].clause != last.clause)
    if [word.key for word in before] == ["root", "of"] or (right in _BOUNDS and after[0].clause == last.clause):
        return True
    if not first.written and before and before[-1].written and before[-1].end == first.start:
        return True
    is_formula = not first.written or any(not word.key[0].isalnum() for word in inside[1:])
    has_variable = right in ("x", "y") and after[0].start == last.end and len(after) > 1 and after[1].key in "+-=^"
    return has_variable or left == "+" or (right in ("+", "-", "/", "×") and len(after) > 1 and is_formula)


def _steps(reply: str, said: list[Word]) -> Iterator[_Step]:
    """Runs of numbers with operators between them, each with the number that it is said to equal."""
    numbers = [place for place, word in enumerate(said) if word.written]
    run: list[int] = []
    has_operator = False
    for place in [*numbers, None]:
        link = _link(reply, said, run[-1], place) if run and place is not None else None
        if link in ("operator", "dash") and place is not None:
            run.append(place)
            has_operator |= link == "operator"
            continue
        is_quotient = len(run) == 1 and "/" in said[run[0]].written
        if link == "equals" and place is not None and (len(run) > 1 or is_quotient):
            is_range = not has_operator and _is_range(said, run, place)
            if not is_range and (not is_quotient or said[run[0]].key != said[place].key):
                yield _Step(run, place)
        elif has_operator:
            yield _Step(run, None)
        run, has_operator = [] if place is None else [place], False


def _steps_in_words(said: list[Word]) -> Iterator[_Step]:
    """As in "subtract 12 from 20 to get 8"."""
    for place, word in enumerate(said):
        if word.written and cues.YIELDS.search(text_of(said[max(place - 3, 0) : place])):
            lead = [other for other in range(max(place - 12, 0), place) if said[other].sentence == word.sentence]
            verbs = [other for other in lead if cues.CALCULATES.search(said[other].key)]
            if verbs and (operands := [other for other in range(verbs[-1], place) if said[other].written]):
                yield _Step(operands, place)


def _is_range(said: list[Word], run: list[int], result: int) -> bool:
    """A dash up to a larger number is no minus if no negative number comes of it: "1914–1918, which is 4 years"."""
    low, high = (value_of(said[place].key) or 0 for place in (run[0], run[-1]))
    return low < high and not said[result].key.startswith("-")


def _link(reply: str, said: list[Word], left: int, right: int) -> str | None:
    """What joins two numbers that follow each other."""
    between = [word.key for word in said[left + 1 : right]]
    goes_on = between[:1] in (["="], ["≈"])  # perhaps on the next line
    if len(between) > _REACH or (said[left].sentence != said[right].sentence and not goes_on):
        return None
    if not {"=", "≈"}.isdisjoint(between):
        return "equals" if said[right - 1].clause == said[left].clause or between[-1] in "=≈" else None
    last = [key for key in between if key != "by"][-1:]
    if last and last[0] in _OPERATORS and (said[right - 1].clause == said[right].clause or len(between) == 1):
        return "operator"
    if _DASH.fullmatch(reply[said[right - 1].end : said[right].start]):
        return "dash"
    return "equals" if not _EQUALS.isdisjoint(between) and {"not", "and", "but"}.isdisjoint(between) else None


def _without_checks(said: list[Word], steps: list[_Step], asked: set[str]) -> Iterator[_Step]:
    """A check works back from a result to one of its operands (8 × 3 = 24, and 24 / 3 = 8) or to a given number."""
    sources: dict[str, set[str]] = {}
    for step in steps:
        if step.result is not None:
            operands, result = {said[place].key for place in step.operands}, said[step.result].key
            if any(result in sources.get(key, ()) and operands - {key} <= sources[key] for key in operands):
                continue
            lead = text_of(said[max(step.operands[0] - 12, 0) : step.operands[0]])
            if result in asked and cues.CHECKS.search(lead):
                continue
            sources[result] = operands
            yield step


def _superseded(said: list[Word], steps: list[_Step], solving: list[_Step]) -> set[int]:
    """Every result but the final one, which may also stand in a conclusion: "so she pays 24"."""
    results = [step.result for step in solving if step.result is not None]
    if not results:
        return set()
    used = {said[place].key for step in steps for place in step.operands}
    final = _concluded(said[results[-1] + 1 :]) - used or {said[results[-1]].key}
    return {step.result for step in steps if step.result is not None and said[step.result].key not in final}


def _concluded(rest: list[Word]) -> set[str]:
    numbers: set[str] = set()
    for _, group in groupby(rest, key=lambda word: word.sentence):
        sentence = list(group)
        text = text_of(sentence)
        if cues.CONCLUDES.search(text) and not cues.REJECTS.search(text):
            numbers |= {word.key for lead, word in pairwise(sentence) if word.written and lead.key not in _SETTING}
    return numbers


def _is_announced(said: list[Word], mention: Mention) -> bool:
    """Whether the number is given as the answer: alone at the start, after "it is", or before its reason."""
    before = text_of(said[max(mention.first - 5, 0) : mention.first])
    stands_alone = not before and (len(said) == mention.last + 1 or said[mention.last + 1].clause > 0)
    is_explained = any(word.key in ("because", "since") for word in said[mention.last + 1 : mention.last + 5])
    return stands_alone or is_explained or bool(cues.ANNOUNCES.search(before))
