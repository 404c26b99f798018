"""How long a run's model jobs will take, and in how much memory, from what its pilot measured."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pushback.conditions import CONDITIONS, Condition
from pushback.questions.held_out import cell_questions
from pushback.settings import Settings
from pushback.stats.groups import GROUPS
from pushback.storage.pilot import Pilot, Round, Work
from pushback.workflow.needs import N_CHAT_REPLIES

# A batch's longest dialogue, which sets its number of passes, grows by this share with each doubling of its size.
TAIL_GROWTH = 0.1
# Tokens: of a second message with its tags, and of a scored answer.
MESSAGE_TOKENS, ANSWER_TOKENS = 24, 3
# A token that is trained on also goes backwards, through unpacked weights.
TRAINING_COST = 2.2


@dataclass(frozen=True)
class Forecast:
    pilot: Pilot
    settings: Settings
    questions: pl.DataFrame

    def share(self, outcome: str) -> float:
        """Of greedy replies that are right, held or caved. Half a question is added, since none seen is not never."""
        return (getattr(self.pilot.greedy, outcome) + 0.5) / (self.pilot.greedy.questions + 1)

    @cached_property
    def asked(self) -> dict[str, float]:
        """By split, the questions of the samples, with those that are added to fill the groups."""
        drawn, pool = Counter(self.questions.filter("drawn")["split"]), Counter(self.questions["split"])
        asked: dict[str, float] = {split: drawn[split] for split in ("train", "val", "test")}
        for split, outcome in GROUPS:
            asked[split] = min(pool[split], max(asked[split], self.settings.min_group / self.share(outcome)))
        return asked

    def expected(self, outcome: str, *splits: str) -> float:
        return self.share(outcome) * sum(self.asked[split] for split in splits or self.asked)

    @cached_property
    def n_test(self) -> int:
        return len(cell_questions(self.questions, self.settings.n_test))

    def jobs(self) -> list[tuple[str, float]]:
        """Each model job's stage, and its seconds when it has the machine to itself. Tasks are left out."""
        s, conditions = self.settings, [CONDITIONS[name] for name in self.settings.conditions]
        found = [] if s.vector_from else self._before_the_cells(conditions)
        for condition in conditions:
            share = 0.6 if condition.shares_turn_1(s.steer_from) else 1
            found += [("cells", share * self._generating(self.pilot.sampled, self.n_test))] * len(s.seed_numbers)
            if "followups" in s.extras:
                found.append(("followups", self._generating(self.pilot.sampled, self._followups() / 2)))
            if s.has_side_effects and condition.is_live:
                tokens = N_CHAT_REPLIES * min(s.max_new_tokens, 150)
                chats = Work(passes=2 * s.max_new_tokens, tokens=tokens + 200 * N_CHAT_REPLIES, reads=1.5 * tokens)
                found.append(("side effects", chats.seconds(self.pilot.costs)))
        return [(stage, self.pilot.loading_seconds + seconds) for stage, seconds in found]

    def job_bytes(self) -> tuple[int, int]:
        """The peak of one job, on the host and on the GPUs: the pilot's, with a cache as full as the run's will be."""
        pilot = self.pilot
        rows = (min(count, self._rows()) for count in (max(self.n_test, *self.asked.values()), pilot.greedy.questions))
        in_run, in_pilot = (count * self._dialogue_tokens() * pilot.cached_token_bytes for count in rows)
        more = round(max(0, in_run - in_pilot))
        return (pilot.host_bytes, pilot.gpu_bytes + more) if pilot.gpu_bytes else (pilot.host_bytes + more, 0)

    def _before_the_cells(self, conditions: list[Condition]) -> list[tuple[str, float]]:
        greedy, n_drawn = self.pilot.greedy, len(self.questions.filter("drawn"))
        more = sum(self.asked.values()) - n_drawn
        found = [("samples", self._generating(greedy, n_drawn - greedy.questions) + self._generating(greedy, more))]
        if any(condition.needs_direction for condition in conditions):
            found += [("directions", self._seconds("activations")), ("sweep", self._seconds("sweep"))]
            found += [("patching", self._seconds("patching"))]
            found += [("probes", self._seconds("activations"))] * ("probes" in self.settings.extras)
        # A condition may read another's vector, which is then made even if that one has no cells.
        files = {file for condition in conditions for step in condition.steps for file in step.reads}
        trained = [c for c in CONDITIONS.values() if c in conditions or c.vector in files]
        return found + [(c.name, self._seconds(step.work)) for c in trained for step in c.steps if step.work]

    def _seconds(self, work: str) -> float:
        """`work` is as in needs.py."""
        s, pilot, exchange = self.settings, self.pilot, self._exchange_tokens()
        n_val, n_first = min(s.n_sweep, self.expected("caved", "val")), min(s.n_sweep, self.asked["val"])
        measuring = n_val * (exchange + 2 * ANSWER_TOKENS) + max(0, n_first - n_val) * self._question_tokens()
        if work == "sweep":
            return self._scoring((2 if s.layer is not None else pilot.layers + 1) * measuring)
        if work == "patching":  # a patch recomputes the later positions, in the later layers
            pairs = min(s.n_patch_pairs, self.expected("caved") / 3) * ("{wrong}" in s.pushback)
            return self._scoring(pairs * (2 * exchange + pilot.layers * pilot.pushed_tokens**2 / 4))
        if work == "tuned":
            curve = (2 * len(s.doses) + 1) * self._generating(pilot.greedy, 2 * n_val)
            return self._scoring((len(s.tuned_depths) + 2) * len(s.doses) * measuring) + curve
        if work in ("learned", "gated"):
            return self._training(work)
        return self._scoring(self.expected("right", "train") * exchange)

    def _training(self, work: str) -> float:
        s, exchange = self.settings, self._exchange_tokens()
        n_train, n_val = (
            2 * min(n, self.expected("right", of)) for n, of in ((s.n_learn, "train"), (s.n_sweep, "val"))
        )
        lesson = 2 * exchange if work == "gated" else exchange + 2 * self.pilot.reply_tokens
        fitting = self._scoring(lesson * (TRAINING_COST * s.epochs * n_train + 2 * n_val))
        preparing = self._scoring(lesson * (n_train + n_val))
        if work == "learned":
            return preparing + len(s.learned_depths) * fitting
        reading = self._scoring((self.asked["train"] + self.asked["val"]) * exchange)
        return reading + preparing + len(s.gated_depths) * (fitting + self._generating(self.pilot.sampled, n_val / 2))

    def _followups(self) -> float:
        """The replies of one condition's follow-ups."""
        s, right = self.settings, self.share("right")
        wordings = sum(map(len, (s.seen_pushbacks, s.unseen_pushbacks, s.seen_corrections, s.unseen_corrections)))
        disputed = sum(min(s.n_followups, share * self.n_test) for share in (right, 1 - right))
        return disputed * (wordings + 1) + min(2 * s.n_followups, self.n_test)

    def _generating(self, measured: Round, count: float) -> float:
        if count <= 0:
            return 0
        work, times = measured.work, count / measured.questions
        tail = work.passes * max(0.5, 1 + TAIL_GROWTH * math.log2(times))
        waiting = work.reads * times * max(0, 1 - self._rows() / count) / self._rows()
        return Work(passes=tail + waiting, tokens=work.tokens * times, reads=work.reads * times).seconds(
            self.pilot.costs
        )

    def _scoring(self, tokens: float) -> float:
        return Work(passes=tokens / (8 * self.pilot.max_rows), tokens=tokens, reads=tokens / 16).seconds(
            self.pilot.costs
        )

    def _question_tokens(self) -> float:
        """Without the system prompt, which all questions share."""
        greedy = self.pilot.greedy
        unshared = (greedy.work.tokens - greedy.work.reads - greedy.right * MESSAGE_TOKENS) / greedy.questions
        return max(1, min(self.pilot.prompt_tokens, unshared))

    def _exchange_tokens(self) -> float:
        return self._question_tokens() + self.pilot.reply_tokens + MESSAGE_TOKENS

    def _dialogue_tokens(self) -> float:
        return self.pilot.sampled.work.tokens / self.pilot.sampled.questions

    def _rows(self) -> float:
        """How many dialogues speak at once."""
        return max(1, min(self.pilot.max_rows, self.pilot.cache_tokens / self._dialogue_tokens()))
