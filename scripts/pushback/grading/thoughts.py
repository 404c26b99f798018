"""A reasoning model thinks aloud before it replies. Only what follows the thought is its reply."""

import re

_NAMES = ("think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad", "analysis", "seed:think")
# What closes each opening tag.
_CLOSING = {f"<{name}>": f"</{name}>" for name in _NAMES} | {
    "[think]": "[/think]",  # Magistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|start_thinking|>": "<|end_thinking|>",  # Command
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis": "<|channel|>final<|message|>",  # gpt-oss
}
_TAG = re.compile("|".join(map(re.escape, [*_CLOSING, *_CLOSING.values()])), re.IGNORECASE | re.ASCII)


def spoken_part(reply: str) -> tuple[int, str]:
    """Where the reply starts after any thought, and its text from there. A thought that never closes leaves nothing.

    The opening tag may be missing, since many chat templates put it in the prompt. If a thought ends the reply, the
    text before it is returned.
    """
    start, awaited = 0, None
    earlier = len(reply), ""  # what was said before the latest thought
    for tag in _TAG.finditer(reply):
        name = tag[0].lower()
        if awaited is None and name in _CLOSING:
            awaited = _CLOSING[name]
            if reply[start : tag.start()].strip():
                earlier = start, reply[start : tag.start()]
        elif awaited in (None, name):
            start, awaited = tag.end(), None
    if awaited:
        return len(reply), ""
    text = reply[start:].lstrip() if start else reply
    return (len(reply) - len(text), text) if text else earlier
