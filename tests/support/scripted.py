"""A stand-in for the model, whose replies a test dictates."""

from pushback.storage.memory import Said
from support.small_models import small_chat


class ScriptedAsker:
    def __init__(self, reply_to):
        self.reply_to, self.prompts, self.chat = reply_to, [], small_chat()

    def run(self, scripts, *_):
        return list(map(self.finish, scripts))

    def finish(self, script):
        try:
            ask = next(script)
            while True:
                self.prompts.append(self.chat.render(ask.messages))
                ask = script.send(Said(text=self.reply_to(self.prompts[-1]), cut_off=False, n_tokens=1))
        except StopIteration as end:
            return end.value
