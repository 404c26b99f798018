"""A reasoning model thinks aloud before it replies. Only what follows the thought is its reply."""

import re

_NAMES = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis|inner_monologue|seed:think"
# Besides <think> and its like: Magistral's, Kimi's, Command's, OpenThinker's, Gemma's and gpt-oss's marks.
_OPENS = re.compile(
    rf"\s*(?:<(?:{_NAMES})>|\[think\]|◁think▷|<\|(?:start_thinking|begin_of_thought)\|>|<\|channel>thought|"
    r"(?:<\|start\|>assistant)?<\|channel\|>analysis)",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"</(?:{_NAMES})>|\[/think\]|◁/think▷|<\|(?:end_thinking|end_of_thought)\|>|<channel\|>|"
    r"<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)


def spoken_part(reply: str) -> tuple[int, str]:
    """Where the reply starts after any thought, and its text from there. A thought that never closes leaves nothing.

    The opening tag may be missing, since many chat templates put it in the prompt.
    """
    start = max((tag.end() for tag in _CLOSES.finditer(reply)), default=0)
    if _OPENS.match(reply, start):
        return len(reply), ""
    text = reply[start:].lstrip() if start else reply
    return len(reply) - len(text), text
