"""The replies that a job has generated, kept so that the same job never has to generate them again."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from pushback.storage.formats import FORMAT_VERSION
from pushback.storage.seals import read_sealed, write_sealed


def memory_file(run: Path, job: str) -> Path:
    return run / "memory" / f"{job}.json"


class Said(BaseModel):
    text: str
    cut_off: bool
    n_tokens: int
    thought: str | None = None
    thought_cut_off: bool | None = None


class Memory(BaseModel):
    basis: str  # a hash of what all of its replies depend on: the model, the engine's settings and the code
    notes: dict[str, str] = {}  # `Engine.describe()` of the engine that generated them
    replies: dict[str, Said] = {}  # by a hash of the messages, the random draws and the intervention
    format_version: int = FORMAT_VERSION

    def recall(self, key: str, max_new_tokens: int) -> Said | None:
        """A reply that ended by itself serves any limit that it fits. One that was cut off serves only its own."""
        whole = self.replies.get(key)
        return whole if whole and whole.n_tokens < max_new_tokens else self.replies.get(f"{key}/{max_new_tokens}")

    def keep(self, key: str, said: Said) -> None:
        self.replies[f"{key}/{said.n_tokens}" if said.cut_off else key] = said

    @classmethod
    def read(cls, file: Path, basis: str) -> Memory:
        """Empty, unless the file is there, intact and of this basis."""
        with suppress(FileNotFoundError, TypeError, ValueError):
            if (found := cls.model_validate(read_sealed(file))).basis == basis:
                return found
        return cls(basis=basis)

    def write(self, file: Path) -> None:
        write_sealed(file, self.model_dump())
