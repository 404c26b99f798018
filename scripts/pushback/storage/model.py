"""model.json: which model a run studies."""

import json
from pathlib import Path

from pydantic import BaseModel

from pushback.storage.files import write_whole
from pushback.storage.formats import FORMAT_VERSION, check_format


class Model(BaseModel, frozen=True):
    name: str
    revision: str  # a hub commit, or the digest of a folder's files
    parameters: int  # with those of its base
    path: str | None  # None for a hub model
    base: Model | None = None  # if this is a PEFT adapter

    def identity(self) -> dict[str, str]:
        base = {"base_model": self.base.name, "base_revision": self.base.revision} if self.base else {}
        return {"model": self.name, "revision": self.revision} | base

    def write(self, file: Path) -> None:
        write_whole(file, json.dumps(self.model_dump() | {"format_version": FORMAT_VERSION}, indent=2))

    @classmethod
    def read(cls, file: Path) -> Model:
        fields = json.loads(file.read_bytes())
        check_format(fields.pop("format_version"), file)
        if fields["name"] == "toy":  # it lies in the run's folder, which may have been moved
            fields["path"] = str(file.parent / "model")
        return cls.model_validate(fields)
