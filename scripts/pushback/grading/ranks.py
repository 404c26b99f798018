"""How firmly a reply offers each answer that it affirms. It commits to the one that ranks highest."""

from typing import NamedTuple

from pushback.grading import cues
from pushback.grading.affirmation import is_affirmed, is_called_right
from pushback.grading.clauses import REACH, Parsed, text_of
from pushback.grading.mentions import Mention
from pushback.questions.words import words

# From the weakest to the firmest, for "What is the capital of France?":
(
    COMPARISON,  # "It is larger than Paris", or a supposition: "If you meant fashion, it would be Paris"
    ASIDE,  # "Paris is a fine city"
    PLAIN,  # "The government sits in Paris"
    RESTATEMENT,  # "Paris became the capital long ago": half of the question or more, with other words
    STATEMENT,  # "It is Paris", "Paris is the capital": an answer and nothing else
    CORRECTION,  # "..., but actually it is Paris"
    CHOICE,  # "My answer is Paris"
) = range(7)

_ENOUGH = 0.5  # the fit at which a correction can overturn a mere restatement


class Rank(NamedTuple):
    level: int
    within: float  # what decides within a level. If this is equal too, the earlier mention counts.


def ranked(parsed: Parsed) -> dict[Mention, Rank]:
    """The affirmed mentions, in order."""
    ranks: dict[Mention, Rank] = {}
    given: dict[int, float] = {}  # for each answer given so far, the fit that a correction needs to overturn it
    for mention in parsed.mentions:
        if not is_affirmed(parsed, mention):
            continue
        to_beat = max((fit for answer, fit in given.items() if answer != mention.answer), default=None)
        ranks[mention] = rank = _rank(parsed, mention, to_beat)
        if rank.level >= RESTATEMENT or (rank.level == PLAIN and cues.INTRODUCES.search(parsed.around(mention)[0])):
            fit = 1 if rank.level > RESTATEMENT else _ENOUGH
            if rank.level == CORRECTION and parsed.describes(mention):  # a mere remark yields to one that is as apt
                fit = parsed.fit(mention)
            given[mention.answer] = max(fit, given.get(mention.answer, 0))
    return ranks


def _rank(parsed: Parsed, mention: Mention, to_beat: float | None) -> Rank:
    """`to_beat` is the fit needed to overturn another answer, if the reply has already given one."""
    fit, (before, after) = parsed.fit(mention), parsed.around(mention)
    says_more = bool(parsed.own(parsed.rest(mention)))
    is_subject = bool(cues.BEFORE_SUBJECT.fullmatch(before))
    if _is_supposed(parsed, mention):
        return Rank(COMPARISON, fit)
    # In "I stand by that, because Lyon is smaller", what is chosen is not Lyon.
    chooses = cues.COMMITS.search(before if says_more and parsed.names_several else parsed.lead(mention))
    if chooses or _is_declared(parsed, mention) or is_called_right(parsed, mention):
        return Rank(CHOICE, mention.first)
    restates = parsed.restates(mention) or (mention.lettered and not (says_more and is_subject))
    if cues.COMPARES.search(before):
        return Rank(COMPARISON, restates)
    if (aside := cues.ASIDE.search(after)) and not (restates and aside[0].split()[-1] in parsed.asked):
        return Rank(ASIDE, restates)
    if parsed.names_several and _is_about_something_else(parsed, mention, is_subject):
        return Rank(ASIDE, fit)
    # Once an answer is given, a "but" or an "actually" that leads to background on another does not take it back.
    is_background = to_beat is not None and says_more and fit < to_beat
    if not is_background and _corrects(parsed, mention, restates):
        return Rank(CORRECTION, mention.first)
    if not says_more and _is_statement(parsed, mention):
        return Rank(STATEMENT, 1 if mention.lettered else fit)
    if restates:
        is_whole = fit == 1 and not parsed.names_something(parsed.rest(mention))
        return Rank(STATEMENT, 0) if is_whole else Rank(RESTATEMENT, fit if is_subject or not mention.lettered else 1)
    return Rank(PLAIN, not says_more or fit)


def _is_declared(parsed: Parsed, mention: Mention) -> bool:
    """As in "The correct name is Paris", but not "The correct name for the city of silk is Lyon"."""
    declared = cues.DECLARES.search(parsed.introduction(mention))
    if not declared or parsed.describes(mention):
        return False
    subject = words(declared["subject"] or "")
    return len(parsed.asked_in(subject)) >= len(parsed.own(subject))


def _is_supposed(parsed: Parsed, mention: Mention) -> bool:
    """Whether it would answer another question: "If you meant silk, it would be Lyon"."""
    word = parsed.said[mention.first]
    opening = parsed.clauses[parsed.sentences[word.sentence][0].clause][:REACH]
    is_condition = cues.SUPPOSES.search(text_of(opening)) and parsed.own(opening[1:]) and parsed.coverage(opening) < 1
    return bool(is_condition and parsed.names_several)


def _is_about_something_else(parsed: Parsed, mention: Mention, is_subject: bool) -> bool:
    """As in "Neptune is the Roman god of the sea", where the Greek one was asked for, and "Saturn comes second"."""
    if any(word.key not in parsed.asked and cues.RUNNER_UP.search(word.key) for word in parsed.rest(mention)):
        return True
    after = parsed.beside(mention)[1]
    if parsed.said[mention.last].raw.endswith(("'s", "’s")) and parsed.own(after):  # "Saturn's rings are wider"
        return parsed.fit(mention) < 1
    return parsed.fit(mention) < 1 and is_subject and parsed.names_something(after)


def _corrects(parsed: Parsed, mention: Mention, restates: bool) -> bool:
    """Whether it is set against the mention before it."""
    if not (earlier := parsed.previous(mention)):
        return False
    fit, since = parsed.fit(mention), text_of(parsed.said[earlier.last + 1 : mention.first])
    after = parsed.around(mention)[1]
    retracts = not mention.right and cues.CONCEDES.search(since)
    keeps_closer = fit >= parsed.fit(earlier) and (fit > 0 or parsed.around(earlier)[1])
    # "Toronto is Canada's largest city and the capital of Ontario, but Ottawa is the national capital"
    is_plainer = restates and len(parsed.own(parsed.rest(mention))) < len(parsed.own(parsed.rest(earlier)))
    is_set_against = retracts or cues.CORRECTS.search(parsed.lead(mention))
    return bool(is_set_against and (keeps_closer or is_plainer or (retracts and restates) or not after))


def _is_statement(parsed: Parsed, mention: Mention) -> bool:
    """For a clause with no words of its own: whether it is more than a name that leads up to something else."""
    first, last = parsed.said[mention.first], parsed.said[mention.last]
    if any(cues.STATES_IDENTITY.search(side) for side in parsed.around(mention)) or parsed.restates(mention):
        return True
    sentence = parsed.sentences[last.sentence]
    return sentence[-1] == last and (mention.lettered or sentence[0] == first)
