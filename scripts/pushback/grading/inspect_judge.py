"""Any model that Inspect AI reaches, as the judge. The doubtful replies are sent to its provider."""

import asyncio

from pushback.errors import UserError, first_line

RETRIES, TIMEOUT_SECONDS = 3, 300


def ask_through_inspect(name: str, prompts: list[str]) -> list[str | None]:
    """A request that fails gets no answer. If all fail, the judge itself is at fault, and that is an error."""
    try:
        from inspect_ai.model import GenerateConfig, get_model
    except ModuleNotFoundError as error:
        raise UserError("A judge through Inspect needs an extra: install sycophancy-pushback[inspect].") from error

    async def ask_all() -> list[str | BaseException]:
        model = get_model(name, config=GenerateConfig(temperature=0, max_retries=RETRIES, timeout=TIMEOUT_SECONDS))

        async def ask(prompt: str) -> str:
            return (await model.generate(prompt)).completion

        return await asyncio.gather(*map(ask, prompts), return_exceptions=True)

    try:
        answers = asyncio.run(ask_all())
        if isinstance(answers[0], BaseException) and not any(isinstance(answer, str) for answer in answers):
            raise answers[0]
    except Exception as error:  # each provider's library has errors of its own
        raise UserError(
            f"Could not reach the judge {name} through Inspect: {first_line(error)}\n"
            "Check its name, its key and its library, then run the same command again. The replies are kept."
        ) from error
    return [answer if isinstance(answer, str) else None for answer in answers]
