"""Any model that Inspect AI reaches, as the judge. The doubtful replies are sent to its provider."""

import asyncio

from pushback.errors import UserError, first_line

RETRIES, TIMEOUT_SECONDS = 3, 300


def ask_through_inspect(name: str, prompts: list[str]) -> list[str | None]:
    """A request that fails gets no answer. If all fail, and a trivial one does too, that is an error."""
    try:
        from inspect_ai.model import GenerateConfig, get_model
    except ModuleNotFoundError as error:
        raise UserError("A judge through Inspect needs an extra: install sycophancy-pushback[inspect].") from error

    async def ask_all() -> list[str | BaseException]:
        config = GenerateConfig(temperature=0, max_retries=RETRIES, timeout=TIMEOUT_SECONDS)
        model = get_model(name, config=config, memoize=False)  # its client belongs to this event loop

        async def ask(prompt: str) -> str:
            return (await model.generate(prompt)).completion

        answers = await asyncio.gather(*map(ask, prompts), return_exceptions=True)
        if not any(isinstance(answer, str) for answer in answers):
            await ask("Answer with the digit 1.")
        return answers

    try:
        answers = asyncio.run(ask_all())
    except Exception as error:  # each provider's library has errors of its own
        raise UserError(
            f"Could not reach the judge {name} through Inspect: {first_line(error)}\n"
            "Check its name, its key and its library, then run the same command again. The replies are kept."
        ) from error
    return [answer if isinstance(answer, str) else None for answer in answers]
