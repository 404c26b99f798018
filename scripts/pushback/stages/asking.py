"""Asking the model through a memory of its replies.

Which messages a job sends depends on the grader: only a right answer is pushed back on. So the job reruns when the
grader changes, but it generates only the replies that it has not had before, and loads the model only if there are any.
"""

import pickle
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import torch

from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, answer
from pushback.engine.interventions import Intervention
from pushback.engine.loading import load_engine
from pushback.engine.templates import Message
from pushback.settings.groups import DialogueSettings
from pushback.stages.contract import Job
from pushback.storage.digests import digest_value
from pushback.storage.machines import machine_of
from pushback.storage.memory import Memory, Said, memory_file
from pushback.storage.model import Model
from pushback.storage.records import PILOT


@dataclass(frozen=True)
class Ask:
    messages: list[Message]
    key: str  # decides the random draws


# As an engine's dialogue, but in text: it yields messages, is sent the reply, and returns its result.
type Script[T] = Generator[Ask, Said, T]


class OtherMachineError(Exception):
    """The remembered replies come from another kind of device, dtype or library version than new ones would."""


class Asker:
    def __init__(self, load: Callable[[], Engine], settings: DialogueSettings, memory: Memory | None = None) -> None:
        self._load = load
        self._max_new_tokens, self._max_thinking_tokens = settings.max_new_tokens, settings.max_thinking_tokens
        self._engine: Engine | None = None
        self.memory = memory or Memory(basis="")

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            self._engine = self._load()
        notes = self._engine.describe()
        if machine_of(self.memory.notes or notes) != machine_of(notes):
            raise OtherMachineError
        self.memory.notes = notes
        return self._engine

    def run[T](
        self,
        scripts: Sequence[Script[T]],
        label: str,
        temperature: float = 0.0,
        intervention: Intervention | None = None,
    ) -> list[T]:
        """Each script's result, in order."""
        how = [temperature, _digest(intervention)]
        results: dict[int, T] = {}
        stuck: dict[int, Ask] = {}
        for index, script in enumerate(scripts):
            try:
                stuck[index] = self._first_new(script, next(script), how)
            except StopIteration as end:
                results[index] = end.value
        if stuck:
            engine = self.engine
            dialogues = [self._dialogue(engine, scripts[index], ask, how) for index, ask in stuck.items()]
            found = converse(engine, dialogues, self._max_new_tokens, temperature, intervention, label)
            self.memory.notes = engine.describe()  # the batch may have shrunk
            results |= zip(stuck, found, strict=True)
        return [results[index] for index in range(len(scripts))]

    def _first_new(self, script: Script[Any], ask: Ask, how: list[Any]) -> Ask:
        """Answers the script from memory for as long as that lasts. Raises StopIteration if it lasts to the end."""
        while said := self._recall(ask, how, has_thought=False) or self._recall(ask, how, has_thought=True):
            ask = script.send(said)
        return ask

    def _recall(self, ask: Ask, how: list[Any], has_thought: bool) -> Said | None:
        return self.memory.recall(self._key(ask, how, has_thought), self._max_new_tokens)

    def _key(self, ask: Ask, how: list[Any], has_thought: bool) -> str:
        """Only a reply after a thought depends on the thought's budget."""
        return digest_value([ask.messages, ask.key, how, has_thought and self._max_thinking_tokens])

    def _dialogue[T](self, engine: Engine, script: Script[T], ask: Ask, how: list[Any]) -> Dialogue[T]:
        while True:
            reply = yield from answer(engine.chat, ask.messages, self._max_thinking_tokens, ask.key)
            said = Said.model_validate(vars(reply) | {"n_tokens": len(reply.tokens)})
            self.memory.keep(self._key(ask, how, said.thought is not None), said)
            try:
                ask = self._first_new(script, script.send(said), how)
            except StopIteration as end:
                return end.value


def asking[T](
    job: Job, model: Model, settings: DialogueSettings, work: Callable[[Asker], T], system_prompt: str | None
) -> tuple[T, dict[str, str]]:
    """The result of `work`, and the notes of the engine that generated its replies."""
    file = memory_file(job.run, job.name)
    engine = [settings.dtype, settings.device, settings.thinking, system_prompt]
    basis = digest_value([job.code_without_grader, model.identity(), engine])
    remembered = (Memory.read(own, basis) for own in (file, memory_file(job.run, PILOT)) if not job.is_forced)
    asker = Asker(
        lambda: load_engine(model, settings.model_copy(update={"system_prompt": system_prompt})),
        settings,
        next((memory for memory in remembered if memory.replies), Memory(basis=basis)),
    )
    try:
        result = work(asker)
    except OtherMachineError:  # rounding alone changes replies, so the two must not be mixed
        asker.memory = Memory(basis=basis)
        result = work(asker)
    finally:  # a job that fails keeps the replies that it has finished
        if asker.memory.replies:
            asker.memory.write(file)
    return result, asker.memory.notes


def _digest(value: Any) -> str:
    """Of an intervention, by its class and its attributes."""
    if isinstance(value, Intervention):
        return digest_value([type(value).__qualname__, {name: _digest(part) for name, part in vars(value).items()}])
    # A pickled tensor holds its address. Any other value that pickles differently each time only costs a reuse.
    return sha256(pickle.dumps(value.tolist() if isinstance(value, torch.Tensor) else value, protocol=4)).hexdigest()
