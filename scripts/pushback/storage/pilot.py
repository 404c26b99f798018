"""pilot/measured.json: what the pilot of the target `plan` found out about the model and the machine."""

from pydantic import BaseModel

from pushback.storage.formats import FORMAT_VERSION


class Work(BaseModel):
    """An amount of the engine's work, or the seconds that one unit of each kind takes."""

    passes: float = 0
    tokens: float = 0  # that are computed
    reads: float = 0  # tokens whose logits are read

    def seconds(self, costs: Work) -> float:
        return self.passes * costs.passes + self.tokens * costs.tokens + self.reads * costs.reads


class Round(BaseModel):
    """Some questions, asked in one batch."""

    questions: int
    right: int
    held: int
    caved: int
    work: Work


class Pilot(BaseModel):
    greedy: Round  # as the samples are asked
    sampled: Round  # as a cell is
    costs: Work
    # Mean lengths: of a first prompt, of a first reply, and from the pushed answer to the prefill's end.
    prompt_tokens: float
    reply_tokens: float
    pushed_tokens: float
    layers: int
    max_rows: int
    cache_tokens: int
    cached_token_bytes: int
    threads: int
    loading_seconds: float
    host_bytes: int  # the job's peak
    gpu_bytes: int
    format_version: int = FORMAT_VERSION
