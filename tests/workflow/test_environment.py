import re
import shutil
import subprocess
import tomllib

import pytest
import yaml

from support.checkout import ROOT


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_conda_environment_pins_every_package_as_the_lock_file_does():
    export = "uv export --frozen --no-hashes --no-dev --no-emit-project --no-annotate --no-header"
    locked = subprocess.check_output(export.split(), cwd=ROOT, text=True).splitlines()
    python, _, pip = yaml.safe_load((ROOT / "envs/pushback.yaml").read_bytes())["dependencies"]
    assert python == "python=3.15"
    assert pip["pip"] == locked, "just conda-env"


@pytest.mark.parametrize("platform", ["macosx_.*_(arm64|universal2)", "manylinux.*_aarch64", "manylinux.*_x86_64"])
def test_the_lock_file_has_wheels_for_each_platform(platform):
    lock = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))
    wheels = {package["name"]: [wheel["url"] for wheel in package.get("wheels", [])] for package in lock["package"]}
    for name in ("torch", "tokenizers", "safetensors", "polars-runtime-32", "pyarrow", "vl-convert-python"):
        assert any(re.search(platform, url) for url in wheels[name]), name
