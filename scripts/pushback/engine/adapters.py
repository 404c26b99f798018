"""PEFT adapters, computed by PEFT's own layers. Merging them in 16 bits would round small updates away."""

import warnings
from pathlib import Path
from typing import Any

import peft
from peft.tuners import lora
from peft.tuners.tuners_utils import BaseTunerLayer

from pushback.engine import packing
from pushback.errors import UserError, first_line
from pushback.models.finding import ADAPTER_WEIGHTS, tensor_shapes

KINDS = ("LORA", "ADALORA", "IA3", "LOHA", "LOKR")
# These change the depth, depend on the prompt's tokens, or import a module of the adapter's choosing.
UNSERVED_OPTIONS = ("layer_replication", "alora_invocation_tokens", "arrow_config", "megatron_config")


def with_adapter(network: Any, folder: Path, name: str) -> Any:
    """PEFT's model around `network`, which now has the adapter's layers inside it."""
    try:
        config = peft.PeftConfig.from_pretrained(str(folder))
        _check_kind(config, name)
        _resize_embeddings(network, tensor_shapes(folder / ADAPTER_WEIGHTS))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*missing adapter keys")
            adapted = peft.PeftModel.from_pretrained(network, folder, config=config, torch_device="cpu")
        # Only this call reports weights that found no place, which PEFT would leave out in silence.
        report = adapted.load_adapter(folder, "default", torch_device="cpu")
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        detail = next((line.strip() for line in str(error).splitlines() if "mismatch" in line), first_line(error))
        raise UserError(f"The adapter {name} does not fit its base, or is damaged: {detail}") from error
    if misfits := [*report.missing_keys, *report.unexpected_keys]:
        raise UserError(
            f"The adapter {name} does not fit its base: {len(misfits)} weights are missing or left over, such as "
            f"{misfits[0]}. Check base_model."
        )
    for layer in adapted.modules():
        if isinstance(layer, BaseTunerLayer) and (type(layer) is not lora.Linear or layer.lora_variant):
            # This layer reads its sublayers' `weight`, which packing empties; plain LoRA only calls them.
            packing.exempt(layer)
    return adapted


def _check_kind(config: Any, name: str) -> None:
    kind = peft.PeftType(config.peft_type).value
    reasons = [f"it is of the kind {kind}"] * (kind not in KINDS)
    reasons += [f"it is for the task {config.task_type}"] * (config.task_type not in (None, "CAUSAL_LM"))
    reasons += [f"it uses {option}" for option in UNSERVED_OPTIONS if getattr(config, option, None)]
    if reasons:
        raise UserError(
            f"The adapter {name} is not supported: {reasons[0]}. The kinds served are {', '.join(KINDS)}. "
            "If PEFT can merge it, save the result of merge_and_unload() and pass that folder."
        )


def _resize_embeddings(network: Any, shapes: dict[str, list[int]]) -> None:
    """An adapter that was trained with added tokens brings larger embeddings than its base has."""
    embeddings = network.get_input_embeddings()
    name = next(name for name, module in network.named_modules() if module is embeddings)
    for key, shape in shapes.items():
        if key.replace(".base_layer", "").endswith(f"{name}.weight") and shape[0] != embeddings.num_embeddings:
            network.resize_token_embeddings(shape[0], mean_resizing=False)
