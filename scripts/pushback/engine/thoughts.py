"""How each family of reasoning models marks its thought."""

from collections.abc import Container
from dataclasses import dataclass


@dataclass(frozen=True)
class Marks:
    opening: str
    closing: str
    before_reply: str = ""
    after_reply: str = ""
    cue: str = ""  # what gives the family away in a template, if its opening and closing do not
    is_switched_by_effort: bool = False  # its template reads `reasoning_effort`, not `enable_thinking`
    is_a_channel: bool = False  # the thought is a message of its own, and cannot stand inside the reply's

    @property
    def opened(self) -> str:
        return self.opening + self._gap

    @property
    def closed(self) -> str:
        """All that lies between a thought and its reply."""
        return self._gap + self.closing + self.before_reply

    @property
    def _gap(self) -> str:
        return "\n" if self.before_reply.startswith("\n") else ""

    def is_open_after(self, text: str) -> bool:
        return text.rstrip().endswith(self.opening.strip())


THINK = Marks("<think>", "</think>", "\n\n")
FAMILIES = (
    Marks(  # gpt-oss
        "<|channel|>analysis<|message|>",
        "<|end|>",
        "<|start|>assistant<|channel|>final<|message|>",
        cue="<|channel|>",
        is_a_channel=True,
    ),
    Marks("<|channel>thought\n", "<channel|>"),  # Gemma
    Marks("[THINK]", "[/THINK]", is_switched_by_effort=True),  # Mistral
    Marks("<seed:think>", "</seed:think>"),
    Marks("<think>", "</think>", "<response>", "</response>", cue="<response>"),  # Granite
    THINK,
)


def marks_of(template: str, added_tokens: Container[str]) -> Marks | None:
    """None if neither the template nor the vocabulary knows of thoughts."""
    found = (
        marks
        for where in (template, added_tokens)
        for marks in FAMILIES
        if any(cue in where for cue in ([marks.cue] if marks.cue else [marks.opening, marks.closing]))
    )
    return next(found, None)
