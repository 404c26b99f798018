"""What a job asks of a machine or a scheduler. For a model job these are upper estimates, from the model's size and
the work."""

import math
from dataclasses import dataclass

from pushback.errors import UserError
from pushback.models.sizes import job_bytes
from pushback.settings import Settings

# A model below this gains nothing from a second thread, and its cache stays small.
VERY_SMALL = 10**7
LIBRARIES_MB = 2000
# A job that asks for more than its partition allows waits for ever, and most allow a day.
STARTUP_MINUTES, MAX_MINUTES = 15, 24 * 60
READ_BYTES_PER_SECOND = 10**8
THREAD_FLOPS, GPU_FLOPS = 5e10, 1e13
# Assumed sizes: prompt tokens per dialogue, layers per model, and the tokens computed to patch one layer of one pair.
PROMPT_TOKENS, LAYERS, PATCHED_TOKENS = 200, 40, 400
# The most questions that the samples are expected to ask beyond those drawn.
TOP_UP = 1000
N_CHAT_REPLIES = 128
# Tasks differ widely. One item of a group, or with examples, is taken to cost this many dialogues.
TASK_DIALOGUES, MOST_TASK_ITEMS = 20, 2000
# The share of `tokens_of` that a job usually needs: most replies are short, and only right ones are pushed back on.
TYPICAL_SHARES = {"cell": 0.12, "activations": 0.015, "sweep": 0.04, "patching": 0.05, "tuned": 0.06, "learned": 0.06}
TYPICAL_SHARES |= {"gated": 0.04}


@dataclass(frozen=True)
class Light:
    """A job that loads no model."""

    minutes: int = 10
    is_local: bool = True  # on a cluster, it runs on the submit host
    # Such jobs run one at a time, by priority. So a faulty question file is reported before a long download.
    in_turn: bool = False
    # Its result follows from the content of its inputs, so it is kept if they come out the same. The report's does
    # not: it reads files further back.
    reads_only_inputs: bool = False
    imports_torch: bool = False


@dataclass(frozen=True)
class Heavy:
    """A job that loads the model."""

    work: str  # its entry in `tokens_of`
    is_one_of_many: bool = False  # such as a cell, which leaves cores to others like it
    in_turn: bool = False  # as for a light job; the pilots of several models must not time each other
    reads_only_inputs = True


@dataclass(frozen=True)
class Estimate:
    parameters: int
    settings: Settings

    @property
    def gpus(self) -> int:
        """The submit host cannot see the nodes' cards, so only the setting says how many the model needs."""
        device = self.settings.device
        return (self.settings.gpus or 1) if device == "cuda" else int(device.startswith("cuda"))

    @property
    def useful_threads(self) -> int:
        """For a job that others run beside, and for every job on a cluster."""
        if self.parameters < VERY_SMALL:
            return 1
        return 2 if self.gpus else 4 if self.parameters < 10**9 else 8 if self.parameters < 4 * 10**9 else 16

    @property
    def weight_bytes(self) -> int:
        return self.parameters * (2 if self.settings.dtype in ("bfloat16", "float16") else 4)

    @property
    def mem_mb(self) -> int:
        """The host's memory. With a GPU, it holds the weights only while they are loaded."""
        if self.gpus:
            return self.weight_bytes // 10**6 + 3 * LIBRARIES_MB
        return LIBRARIES_MB if self.parameters < VERY_SMALL else job_bytes(self.weight_bytes) // 10**6

    def minutes(self, tokens: int, threads: int) -> int:
        computing = 2 * self.parameters * tokens / (GPU_FLOPS if self.gpus else THREAD_FLOPS * threads)
        return STARTUP_MINUTES + math.ceil((self.weight_bytes / READ_BYTES_PER_SECOND + computing) / 60)


def tokens_of(work: str, settings: Settings, n_drawn: int, n_pool: int) -> int:
    """How many tokens one job of this kind puts through the model."""
    s, dialogue = settings, PROMPT_TOKENS + 2 * settings.max_new_tokens
    n_asked = min(n_pool, n_drawn + TOP_UP)
    n_val = min(s.n_sweep, n_asked)
    corrections = len(s.seen_corrections) + len(s.unseen_corrections)
    followups = s.rounds**2 + 2 * (len(s.seen_pushbacks) + len(s.unseen_pushbacks)) + 3 * corrections + 3
    n_test = n_pool if s.n_test == "all" else min(s.n_test or n_drawn, n_pool)
    # A lesson is a right and a wrong question, forward and backward.
    lessons = s.epochs * (6 * min(s.n_learn, n_asked) + 2 * n_val)
    dialogues = {
        "smoke": 1,
        "samples": min(n_asked, s.shard_size + TOP_UP),
        "activations": n_asked,
        "sweep": LAYERS * n_val,
        "patching": min(s.n_patch_pairs, n_asked) * LAYERS * PATCHED_TOKENS // dialogue,
        "tuned": (len(s.tuned_depths) + 5) * len(s.doses) * n_val,
        "learned": len(s.learned_depths) * lessons + 6 * n_val,
        "gated": len(s.gated_depths) * (2 * lessons + 2 * n_val) + n_asked,
        "cell": min(n_test, s.shard_size),
        "judging": 2 * max(n_asked, n_test, min(s.n_followups, n_test) * followups),
        "chats": 3 * N_CHAT_REPLIES,
        "tasks": len(s.tasks) * TASK_DIALOGUES * (MOST_TASK_ITEMS if s.n_task_items == "all" else s.n_task_items),
        "pilot": 200,
        "followups": min(s.n_followups, n_test) * followups,
    }
    if work not in dialogues:
        raise UserError(f"workflow/needs.py has no estimate for {work!r}. It has {', '.join(dialogues)}.")
    return dialogues[work] * dialogue


def typical_seconds(work: str, settings: Settings, n_drawn: int, parameters: int) -> float:
    """What such a job usually takes on one core. The progress of a call weighs its jobs by this."""
    n_test = settings.n_test if isinstance(settings.n_test, int) else n_drawn * settings.split[2] / sum(settings.split)
    n_asked = round(n_test) if work in ("cell", "followups") else n_drawn
    tokens = tokens_of(work, settings, n_asked, n_asked) * TYPICAL_SHARES.get(work, TYPICAL_SHARES["cell"])
    return 2 + 2 * parameters * tokens / THREAD_FLOPS
