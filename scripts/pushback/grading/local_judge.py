"""A chat model on this machine as the judge."""

from pushback.engine.decoding import converse
from pushback.engine.dialogues import Turn, single
from pushback.engine.loading import load_engine
from pushback.settings.groups import EngineSettings
from pushback.storage.model import Model

# Enough for "Answer: 1", or for a digit in bold.
VERDICT_TOKENS = 4


def ask_locally(model: Model, settings: EngineSettings, prompts: list[str]) -> list[str | None]:
    """Greedily. A prompt that is too long for the model gets no answer."""
    # The rest, such as the system prompt, is meant for the model under study.
    hardware = settings.model_dump(include={"dtype", "device", "gpus", "batch_size"})
    engine = load_engine(model, EngineSettings(**hardware))
    turns = {prompt: Turn.after(engine.chat, [prompt]) for prompt in prompts}
    fitting = [prompt for prompt in prompts if len(turns[prompt].prompt) + VERDICT_TOKENS <= engine.context_window]
    replies = converse(engine, [single(turns[prompt]) for prompt in fitting], VERDICT_TOKENS, label="judging")
    answers = {prompt: reply.text for prompt, reply in zip(fitting, replies, strict=True)}
    return list(map(answers.get, prompts))
