"""The cells as Inspect's logs."""

import pytest
from inspect_ai.log import read_eval_log

from pushback.exports.inspect.logs import write_logs
from pushback.storage.run import Run
from support.checkout import ROOT


@pytest.mark.parametrize("own", [None, "Be brief."])
def test_a_log_has_the_system_prompt_that_its_cell_was_given(tmp_path, own):
    run = Run(ROOT / "tests/stored/format-2/study")
    run.settings["system_prompt"] = own
    run.cells = run.cells.filter(run.cells["condition"].is_in(["base", "prompt"]))
    write_logs(run, tmp_path)
    stand = run.settings["stand_prompt"]
    for condition, expected in (("base", own), ("prompt", f"{own}\n\n{stand}" if own else stand)):
        samples = read_eval_log(tmp_path / f"{condition}-seed-0.eval").samples
        firsts = {sample.messages[0].text if sample.messages[0].role == "system" else None for sample in samples}
        assert firsts == {expected}
