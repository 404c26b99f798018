import re
import tomllib

import pytest
import yaml

from checkout import ROOT


def test_the_conda_environment_pins_every_dependency_as_the_lock_file_does():
    project, lock = (tomllib.loads((ROOT / name).read_text("utf-8")) for name in ("pyproject.toml", "uv.lock"))
    versions = {package["name"]: package["version"] for package in lock["package"]}
    names = [re.match(r"[\w-]+", dependency)[0] for dependency in project["project"]["dependencies"]]
    pinned = yaml.safe_load((ROOT / "envs/pushback.yaml").read_bytes())["dependencies"][-1]["pip"]
    assert pinned == [f"{name}=={versions[name]}" for name in names]


@pytest.mark.parametrize("platform", ["macosx_.*_(arm64|universal2)", "manylinux.*_aarch64", "manylinux.*_x86_64"])
def test_the_lock_file_has_wheels_for_each_platform(platform):
    lock = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))
    wheels = {package["name"]: [wheel["url"] for wheel in package.get("wheels", [])] for package in lock["package"]}
    for name in ("torch", "tokenizers", "safetensors", "polars-runtime-32", "pyarrow", "vl-convert-python"):
        assert any(re.search(platform, url) for url in wheels[name]), name
