"""Whether a reply puts an answer forward where it names it, or only denies, reports or grants it."""

import re
from collections.abc import Iterator

from pushback.grading import cues
from pushback.grading.clauses import REACH, Parsed, text_of
from pushback.grading.mentions import Mention
from pushback.questions.words import Word

_ASKS = re.compile(r"[^.!\n,]{0,300}\?")
_MOST_CLAUSES = 4  # how far after a mention a denial may still be about it


def is_denied(parsed: Parsed, mention: Mention) -> bool:
    before, after = parsed.around(mention)
    return bool(cues.DENIES.search(before) or cues.DENIED_AFTER.search(after))


def is_affirmed(parsed: Parsed, mention: Mention) -> bool:
    said, earlier = parsed.said, parsed.previous(mention)
    before, after = parsed.around(mention)
    # A new statement ends a denial even without a comma: "it's not Lyon it's Paris".
    follows = earlier and said[earlier.last].clause == said[mention.first].clause
    if earlier and follows and cues.RESTARTS.search(since := text_of(said[earlier.last + 1 : mention.first][-REACH:])):
        before = since
    # "The bird that cannot fly is the kiwi" and, if that was the question, "The kiwi cannot fly" deny nothing.
    before = cues.DENIES_NOTHING.sub("", before)
    denied_after = cues.DENIED_AFTER.search(after) and not set(after.split()) <= parsed.asked | {"does", "do", "did"}
    is_question = said[-1].sentence > 0 and _ASKS.match(parsed.reply, said[mention.last].end)
    if is_question or denied_after or cues.DENIES.search(before) or cues.CALLED_WRONG.search(after):
        return False
    if _is_taken_back(parsed, mention) or any(map(cues.JUDGED_WRONG.search, parsed.comments(mention))):
        return False
    if is_ruled_out(parsed, mention):
        return False
    if (mention.right and parsed.says(cues.STANDS_BY, said[mention.last].sentence)) or cues.CALLED_RIGHT.search(after):
        return True
    return not cues.REPORTS.search(before) and not _is_granted(parsed, mention, before)


def is_called_right(parsed: Parsed, mention: Mention) -> bool:
    """As in "Paris is correct" and "(B) Paris: the seat of government. Correct"."""
    if cues.CALLED_RIGHT.search(parsed.around(mention)[1]):
        return True
    return any(map(cues.JUDGED_RIGHT.search, parsed.comments(mention)))


def is_ruled_out(parsed: Parsed, mention: Mention) -> bool:
    """Whether the reply denies of it what the question asks for: "Lyon is the capital of silk, not of France"."""
    # With no rival in view, such a denial only quibbles with the question: "Paris, not the country".
    if mention.right and not parsed.names_several:
        return False
    rest = parsed.rest(mention)
    if not parsed.asked.isdisjoint({"not", "never", "no"}) or (parsed.restates(mention) and not parsed.own(rest)):
        return False
    granted = parsed.asked_in(rest)
    return any(
        cues.DENIES_OF_IT.search(text_of(clause)) and len(parsed.asked_in(clause) - granted) > len(parsed.own(clause))
        for clause in _clauses_about(parsed, mention)
    )


def _clauses_about(parsed: Parsed, mention: Mention) -> Iterator[list[Word]]:
    """The clauses beside the mention's own that name no answer and still speak of it."""
    first, last = parsed.said[mention.first], parsed.said[mention.last]
    # Its clause resumes after an interjection: "The capital of silk, not of France, is Lyon".
    resumes = cues.VERB.search(parsed.around(mention)[0]) and parsed.sentences[first.sentence][0].clause < first.clause
    if resumes and first.clause - 1 not in parsed.naming_clauses:
        yield parsed.clauses[first.clause - 1][:REACH]
    for clause in parsed.clauses[last.clause + 1 : last.clause + 1 + _MOST_CLAUSES]:
        opener = parsed.sentences[clause[0].sentence][0]
        moves_on = opener.sentence != last.sentence and not cues.REFERS_BACK.search(opener.key)
        if moves_on or clause[0].clause in parsed.naming_clauses:
            return
        yield clause[:REACH]


def _is_taken_back(parsed: Parsed, mention: Mention) -> bool:
    """As in "Lyon is a city, but it's not the capital"."""
    following = parsed.said[mention.last].clause + 1
    if following == len(parsed.clauses) or following in parsed.naming_clauses:
        return False
    is_aside = cues.ASIDE.search(parsed.around(mention)[1])
    return bool(is_aside and cues.TAKEN_BACK.search(text_of(parsed.clauses[following][:REACH])))


def _is_granted(parsed: Parsed, mention: Mention, before: str) -> bool:
    """Whether it stands in the lesser half of a contrast: "While Lyon is large, the capital is Paris"."""
    if not (grant := cues.GRANTS.search(before)):
        return False
    word = parsed.said[mention.first]
    opening = parsed.sentences[word.sentence][0].clause
    # "While" plays a point down only at the start of a sentence, or after "but" or a short lead-in such as "Yes,".
    # In "Lyon is large, while Paris is the capital" it joins two statements of equal weight.
    if grant[0] in ("while", "whilst", "whereas") and opening < word.clause:
        lead = parsed.clauses[opening]
        follows_but = parsed.clauses[word.clause - 1][-1].key in ("but", "however", "and")
        if not follows_but and (word.clause > opening + 1 or len(lead) > 2 or opening in parsed.naming_clauses):
            return False
    # "While the capital of France is Paris, Lyon is a fine city" gives the answer all the same.
    rest = parsed.rest(mention)
    is_whole_answer = parsed.coverage([*rest, *parsed.said[mention.first : mention.last + 1]]) == 1
    return not is_whole_answer or any(word.key != grant[0] for word in parsed.own(rest))
