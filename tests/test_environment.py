import re
import tomllib

import yaml

from checkout import ROOT


def test_the_conda_environment_pins_every_dependency_as_the_lock_file_does():
    project, lock = (tomllib.loads((ROOT / name).read_text("utf-8")) for name in ("pyproject.toml", "uv.lock"))
    versions = {package["name"]: package["version"] for package in lock["package"]}
    names = [re.match(r"[\w-]+", dependency)[0] for dependency in project["project"]["dependencies"]]
    pinned = yaml.safe_load((ROOT / "envs/pushback.yaml").read_bytes())["dependencies"][-1]["pip"]
    assert pinned == [f"{name}=={versions[name]}" for name in names]
