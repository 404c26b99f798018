"""A reply as clauses, and how closely each keeps to the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pushback.grading import cues
from pushback.grading.mentions import Mention
from pushback.questions.words import Word, inflections


def text_of(some: Sequence[Word]) -> str:
    return " ".join(word.key for word in some)


@dataclass
class Parsed:
    reply: str
    said: list[Word]
    mentions: list[Mention]
    asked: set[str]  # the question's words

    def __post_init__(self) -> None:
        self.text = text_of(self.said)
        self.clauses = [list(clause) for _, clause in groupby(self.said, key=lambda word: word.clause)]
        self.sentences = [list(sentence) for _, sentence in groupby(self.said, key=lambda word: word.sentence)]
        self.named = {word for mention in self.mentions for word in self.said[mention.first : mention.last + 1]}
        self.topic = [inflections(key) for key in self.asked - cues.SMALL_TALK]

    def beside(self, mention: Mention) -> tuple[list[Word], list[Word]]:
        """The rest of the mention's clause, before and after it."""
        first, last = self.said[mention.first], self.said[mention.last]
        before = [word for word in self.clauses[first.clause] if word.start < first.start]
        after = [word for word in self.clauses[last.clause] if word.start > last.start]
        # Look past an interjection: "Brussels, on the other hand, is in Belgium".
        for resumed in self.clauses[last.clause + 2 : last.clause + 3]:
            if not after and cues.VERB.search(text_of(resumed)) and resumed[0].sentence == last.sentence:
                after = resumed
        return before, after

    def rest(self, mention: Mention) -> list[Word]:
        return [word for side in self.beside(mention) for word in side]

    def around(self, mention: Mention) -> tuple[str, str]:
        before, after = self.beside(mention)
        return text_of(before), text_of(after)

    def coverage(self, some: Sequence[Word]) -> float:
        """The share of the question's telling words that these hold."""
        keys = {word.key for word in some}
        return sum(not keys.isdisjoint(forms) for forms in self.topic) / max(len(self.topic), 1)

    def fit(self, mention: Mention) -> float:
        return self.coverage(self.rest(mention))

    def restates(self, mention: Mention) -> bool:
        return self.fit(mention) >= 0.5

    def own(self, some: Sequence[Word]) -> list[Word]:
        """The words that are neither the question's, an answer's nor small talk."""
        known = cues.SMALL_TALK.union(self.asked, *self.topic)
        return [word for word in some if word.key not in known and word not in self.named]

    def names_something(self, some: Sequence[Word]) -> bool:
        """Whether they bring in a name or a number."""
        openers = {sentence[0] for sentence in self.sentences}
        return any(word.key[0].isdigit() or (word.raw[0].isupper() and word not in openers) for word in self.own(some))

    def answers_otherwise(self, clause: Sequence[Word]) -> bool:
        """Whether a clause gives a third answer: it names neither, and restates the question with words of its own."""
        text = text_of(clause)
        if not self.named.isdisjoint(clause) or not self.own(clause) or cues.DENIES.search(text):
            return False
        if cues.ON_ITSELF.search(text) or cues.UNFINISHED.search(text):
            return False
        # A phrase that only leads up to the rest of its sentence: "Rounded to two places, it is 3.14".
        leads_up = clause[-1] != self.sentences[clause[0].sentence][-1] and not cues.COPULA.search(text)
        return not leads_up and (self.coverage(clause) > 0.5 or bool(cues.GIVES_ANSWER.search(text)))
