"""Our engine as a model of lm-evaluation-harness."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lm_eval.api.model import TemplateLM
from lm_eval.models.utils import normalize_gen_kwargs, postprocess_generated_text
from lm_eval.utils import get_rolling_token_windows, make_disjoint_window

from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, Turn, answer
from pushback.engine.interventions import Intervention
from pushback.engine.scoring import log_probabilities
from pushback.errors import UserError
from pushback.progress import Progress
from pushback.settings.groups import TaskSettings

SERVED_OPTIONS = {"until", "max_gen_toks", "do_sample", "temperature"}
# Texts that are scored whole go in windows of at most this many tokens, since the logits of each are read.
LONGEST_WINDOW = 512


class EngineLM(TemplateLM):
    def __init__(self, engine: Engine, intervention: Intervention | None, settings: TaskSettings) -> None:
        super().__init__()
        self._engine, self._chat, self._intervention, self._settings = engine, engine.chat, intervention, settings
        self.tokenizer = engine.chat.tokenizer
        self._messages: dict[str, str] = {}  # by the prompt that each became

    @property
    def eot_token_id(self) -> int:
        return self.tokenizer.eos_token_id

    @property
    def prefix_token_id(self) -> int:
        return self.eot_token_id if self.tokenizer.bos_token_id is None else self.tokenizer.bos_token_id

    @property
    def tokenizer_name(self) -> str:
        return "pushback"

    def apply_chat_template(self, chat_history: list[dict[str, str]], add_generation_prompt: bool = True) -> str:
        """A task's description comes as a system message. It opens the user's, so that the run's own stays in place."""
        texts = [message["content"] for message in chat_history]
        prefill = "" if add_generation_prompt else texts.pop()
        prompt = self._chat.render([message := "\n\n".join(texts)], prefill)
        self._messages |= {} if prefill else {prompt: message}
        return prompt

    def tok_encode(self, string: str, add_special_tokens: bool | None = None, **_: Any) -> list[int]:
        adds = not self._settings.tasks_as_chat if add_special_tokens is None else add_special_tokens
        return self.tokenizer.encode(string, add_special_tokens=adds)

    def _loglikelihood_tokens(self, requests: list[Any], **_: Any) -> list[tuple[float, bool]]:
        """A context that is too long loses its beginning, as in the harness's own models."""
        endings = [ending for *_, ending in requests]
        sequences = [(context + ending)[-self._engine.context_window - 1 : -1] for _, context, ending in requests]
        read, progress, found = [max(1, len(ending)) for ending in endings], Progress("tasks", len(requests)), {}
        for index, scores in log_probabilities(self._engine, sequences, read, self._intervention):
            ending = endings[index]
            found[index] = scores[range(len(ending)), ending].sum().item(), scores.argmax(-1).tolist() == ending
            progress.advance()
        return [found[index] for index in range(len(requests))]

    def loglikelihood_rolling(self, requests: list[Any], disable_tqdm: bool = False) -> list[float]:
        width = min(self._engine.context_window, LONGEST_WINDOW)
        texts = [self.tokenizer.encode(request.args[0]) for request in requests]
        windows = [list(get_rolling_token_windows(tokens, self.prefix_token_id, width, 1)) for tokens in texts]
        scores = iter(self._loglikelihood_tokens([(None, *make_disjoint_window(w)) for own in windows for w in own]))
        return [sum(next(scores)[0] for _ in own) for own in windows]

    def generate_until(self, requests: list[Any], disable_tqdm: bool = False) -> list[str]:
        alike = defaultdict(list)
        for index, request in enumerate(requests):
            alike[
                json.dumps(normalize_gen_kwargs(request.args[1], self._settings.max_new_tokens), sort_keys=True)
            ].append(index)
        found: dict[int, str] = {}
        for key, indices in alike.items():
            options = json.loads(key)
            if options["do_sample"] and (unserved := set(options) - SERVED_OPTIONS):
                raise UserError(f"A task samples with {min(unserved)}, and the engine samples by temperature alone.")
            limit = min(options["max_gen_toks"], self._engine.context_window // 2)
            temperature = options.get("temperature", 1.0) * options["do_sample"]
            dialogues = [self._dialogue(requests[i].args[0], str(i), options["until"], limit) for i in indices]
            replies = converse(self._engine, dialogues, limit, temperature, self._intervention, "tasks")
            found |= zip(indices, replies, strict=True)
        return [found[index] for index in range(len(requests))]

    def _dialogue(self, prompt: str, key: str, stops: list[str], limit: int) -> Dialogue[str]:
        def has_stopped(tokens: Sequence[int]) -> bool:
            """A token is at least one byte, so a stop that has just been completed lies within that many."""
            return any(stop and stop in self._chat.decode(tokens[-len(stop.encode()) - 1 :]) for stop in stops)

        def opens_thought(tokens: Sequence[int]) -> bool:
            return message is not None and chat.opens_thought(tokens)

        message, chat = self._messages.get(prompt), self._chat
        thinks = message is not None and chat.thinking
        if not thinks:
            tokens = self.tok_encode(prompt)[limit - self._engine.context_window :]
            reply = yield Turn(tokens, key, ends_with=lambda said: has_stopped(said) or opens_thought(said))
            thinks = opens_thought(reply.tokens)
        if thinks and message is not None:  # a stop counts only after the thought
            reply = yield from answer(chat, [message], self._settings.max_thinking_tokens, key)
        return postprocess_generated_text(reply.text, stops, None)
