"""A reply as clauses, and how closely each keeps to the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from pushback.grading import cues
from pushback.grading.mentions import Mention
from pushback.questions.words import Word, inflections

# How many words on either side of a mention are read with it. The limit keeps an endless sentence from being slow.
REACH = 40
_MOST_COMMENTS = 6  # the same, in clauses
_BEFORE_LABEL = {"the", "option", "choice"}
_AFTER_HEADING = re.compile(r"[:—–]| - ")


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
        self.topic = [inflections(key) for key in self.asked - cues.SMALL_TALK if key[-1].isalnum()]
        self._known = cues.SMALL_TALK.union(self.asked, *self.topic)
        self._has_lines = "\n" in self.reply.strip()
        self._openers = {sentence[0].start for sentence in self.sentences}
        self._named_at = {word.start for word in self.named}
        self._previous = {later: earlier for earlier, later in pairwise(self.mentions)}
        self._next = dict(pairwise(self.mentions))
        self.names_several = len({mention.answer for mention in self.mentions}) > 1
        self.naming_clauses = {self.said[mention.first].clause for mention in self.mentions}
        # What has been worked out so far.
        self._sides: dict[Mention, tuple[list[Word], list[Word]]] = {}
        self._texts: dict[Mention, tuple[str, str]] = {}
        self._fits: dict[Mention, float] = {}
        self._cues: dict[tuple[re.Pattern[str], int | None], bool] = {}

    def says(self, cue: re.Pattern[str], sentence: int | None = None) -> bool:
        """Whether the reply has the cue, or one sentence of it does."""
        if (cue, sentence) not in self._cues:
            text = self.text if sentence is None else text_of(self.sentences[sentence])
            self._cues[cue, sentence] = bool(cue.search(text))
        return self._cues[cue, sentence]

    def previous(self, mention: Mention) -> Mention | None:
        return self._previous.get(mention)

    def beside(self, mention: Mention) -> tuple[list[Word], list[Word]]:
        """The rest of the mention's clause, before and after it."""
        if mention not in self._sides:
            first, last = self.said[mention.first], self.said[mention.last]
            before = [w for w in self.said[max(mention.first - REACH, 0) : mention.first] if w.clause == first.clause]
            after = [w for w in self.said[mention.last + 1 : mention.last + 1 + REACH] if w.clause == last.clause]
            # Look past an interjection: "Brussels, on the other hand, is in Belgium".
            for resumed in self.clauses[last.clause + 2 : last.clause + 3]:
                if not after and cues.VERB.search(resumed[0].key) and resumed[0].sentence == last.sentence:
                    after = resumed[:REACH]
            if not after and self.names_several and self._is_heading(mention):
                after = self.clauses[last.clause + 1][:REACH]
            self._sides[mention] = before, after
        return self._sides[mention]

    def _opens_sentence(self, mention: Mention) -> bool:
        first = self.said[mention.first]
        earlier = self.said[max(mention.first - 2, 0) : mention.first]
        return all(word.key in _BEFORE_LABEL for word in earlier if word.sentence == first.sentence)

    def _is_heading(self, mention: Mention) -> bool:
        """Whether it heads an item of a list, as in "Lyon: a city on the Rhône"."""
        if mention.last + 1 == len(self.said) or not self._opens_sentence(mention):
            return False
        last, following = self.said[mention.last : mention.last + 2]
        is_set_off = following.sentence == last.sentence and following.clause not in self.naming_clauses
        return is_set_off and bool(_AFTER_HEADING.search(self.reply, last.end, following.start))

    def lead(self, mention: Mention) -> str:
        """Its sentence up to it, from the mention before it if that is in the same sentence."""
        earlier, sentence = self.previous(mention), self.said[mention.first].sentence
        since = self.said[earlier.last + 1 if earlier else 0 : mention.first]
        return text_of([word for word in since if word.sentence == sentence])

    def introduction(self, mention: Mention) -> str:
        """Its lead or, if it stands under a line that ends in a colon, the end of that line."""
        first = self.said[mention.first]
        if not first.sentence or not self._opens_sentence(mention):
            return self.lead(mention)
        above = self.sentences[first.sentence - 1]
        return text_of(above[-REACH:]) if ":" in self.reply[above[-1].end : first.start] else self.lead(mention)

    def comments(self, mention: Mention) -> list[str]:
        """The clauses that go on about it: to the end of its sentence or, for an item of a list, of its line."""
        last, following = self.said[mention.last], self._next.get(mention)
        end = self.said[following.first].clause if following else len(self.clauses)
        is_item = self._opens_sentence(mention) and self._has_lines
        return [
            text_of(clause[:REACH])
            for clause in self.clauses[last.clause + 1 : min(end, last.clause + 1 + _MOST_COMMENTS)]
            if clause[0].sentence == last.sentence or (is_item and "\n" not in self.reply[last.end : clause[0].start])
        ]

    def rest(self, mention: Mention) -> list[Word]:
        return [word for side in self.beside(mention) for word in side]

    def around(self, mention: Mention) -> tuple[str, str]:
        if mention not in self._texts:
            before, after = self.beside(mention)
            self._texts[mention] = text_of(before), text_of(after)
        return self._texts[mention]

    def coverage(self, some: Sequence[Word]) -> float:
        """The share of the question's content words (all but `cues.SMALL_TALK`) that occur among these."""
        return len(self.asked_in(some)) / max(len(self.topic), 1)

    def fit(self, mention: Mention) -> float:
        if mention not in self._fits:
            self._fits[mention] = self.coverage(self.rest(mention))
        return self._fits[mention]

    def restates(self, mention: Mention) -> bool:
        return self.fit(mention) >= 0.5

    def describes(self, mention: Mention) -> bool:
        """Whether it is the subject of a remark that is not what was asked: "Lyon lies on the Rhône"."""
        is_subject = cues.BEFORE_SUBJECT.fullmatch(self.around(mention)[0])
        return bool(is_subject and self.own(self.beside(mention)[1]) and self.fit(mention) < 1)

    def asked_in(self, some: Sequence[Word]) -> set[int]:
        """Which of the question's content words occur among these, by their place in `topic`."""
        keys = {word.key for word in some}
        return {place for place, forms in enumerate(self.topic) if not keys.isdisjoint(forms)}

    def own(self, some: Sequence[Word]) -> list[Word]:
        """The words that are neither the question's, an answer's nor small talk."""
        others = (word for word in some if word.key not in self._known and word.start not in self._named_at)
        return [word for word in others if word.key not in cues.POINTERS]

    def names_something(self, some: Sequence[Word]) -> bool:
        """Whether they bring in a name or a number. "The one who" is neither."""
        return any(
            word.written or word.key[0].isdigit() or (word.raw[0].isupper() and word.start not in self._openers)
            for word in self.own(some)
            if not (word.raw == "one" and self.reply.endswith("the ", 0, word.start))
        )

    @cached_property
    def third_answers(self) -> list[list[Word]]:
        """The clauses that give one."""
        return [clause for clause in self.clauses if self.answers_otherwise(clause)]

    @cached_property
    def corrects_to_third(self) -> bool:
        return any(cues.CORRECTS.search(text_of(clause)) for clause in self.third_answers)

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
