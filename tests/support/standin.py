"""A second device that computes on the CPU, and is as strict as a GPU.

It refuses operations that mix devices, `.numpy()`, and float64, which Apple's GPUs lack. While a pass is recorded it
also refuses whatever would make the CPU wait for the device. It cannot show a kernel's limits, or a real graph capture.

Importing this module makes the stand-in torch's accelerator for good, so only a process of its own may do so.
"""

from contextlib import contextmanager

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

_setup_privateuseone_for_python_backend("standin")
DEVICE, CPU, aten = torch.device("standin", 0), torch.device("cpu"), torch.ops.aten

COPIES = {aten.copy_, aten._to_copy}
# As on a GPU, the indices of these may lie on the CPU.
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
# The CPU needs the result of these, or its size.
READS = {aten._local_scalar_dense, aten.equal, aten.allclose, aten.nonzero, aten._unique2, aten.masked_select}
READS |= {aten.bincount}


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, values):
        if values.dtype == torch.float64:
            raise TypeError("The stand-in has no float64.")
        with torch.inference_mode(values.is_inference()):
            tensor = torch.Tensor._make_wrapper_subclass(
                cls, values.shape, values.stride(), values.storage_offset(), dtype=values.dtype, device=DEVICE
            )
        tensor.held = values
        return tensor

    def tolist(self):
        return self.cpu().tolist()

    def __repr__(self):
        return f"OnDevice({self.held})"

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        return _compute(op, args, kwargs or {})


class StandIn(TorchDispatchMode):
    """While it is active, tensors can be made on the stand-in and moved to it."""

    log = None  # a list while a pass is recorded

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if op.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd):  # under inference_mode
            with self:
                return op.decompose(*args, **kwargs)
        if OnDevice in types or kwargs.get("device", CPU) not in (CPU, None, torch.device("meta")):
            return _compute(op, args, kwargs)
        return op(*args, **kwargs)


def _compute(op, args, kwargs):
    kind, target = op.overloadpacket, kwargs.get("device") or DEVICE
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    # A single number on the CPU may join any operation.
    on_cpu = [tensor for tensor in tensors if not isinstance(tensor, OnDevice) and (tensor.dim() or kind in COPIES)]
    indices = [index for index in args[1] if index is not None] if kind in INDEXING else []
    is_move = kind in COPIES or not any(isinstance(tensor, OnDevice) for tensor in tensors)
    if not is_move and any(all(tensor is not index for index in indices) for tensor in on_cpu):
        raise RuntimeError(f"Expected all tensors to be on the same device, in {op}.")
    leaves = target.type != DEVICE.type
    if StandIn.log is not None and (kind in READS or on_cpu or leaves or any(i.dtype == torch.bool for i in indices)):
        raise RuntimeError(f"The CPU waits for the device, in {op}.")

    bare_args, bare_kwargs = tree_map_only(OnDevice, lambda tensor: tensor.held, (args, kwargs))
    if "device" in kwargs and not leaves:
        bare_kwargs["device"] = CPU
    if kind is aten.histc:  # a GPU counts integers too, and the experts' code relies on it
        op = _histogram
    result = op(*bare_args, **bare_kwargs)
    if StandIn.log is not None:
        StandIn.log.append((op, bare_args, bare_kwargs, result))
    if leaves:
        return result
    if "out" in kwargs:
        return kwargs["out"]
    if args and isinstance(args[0], torch.Tensor) and result is bare_args[0]:  # it was changed in place
        return args[0]
    return tree_map_only(torch.Tensor, OnDevice, result)


def _histogram(values, *args, **kwargs):
    return torch.histc(values.float(), *args, **kwargs).to(values.dtype)


@contextmanager
def active():
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    torch._C._set_only_lift_cpu_tensors(True)  # so that `torch.tensor(..., device=)` is a move that the mode sees
    torch.accelerator.empty_cache = lambda: None  # the stand-in has no allocator of its own
    with torch.autograd.set_multithreading_enabled(False), StandIn():
        yield


def record(work):
    """Stands in for a CUDA graph: the replay repeats the operators on the same memory, and runs none of the pass's
    Python. Where CUDA would go on without a graph, this raises."""
    work()
    StandIn.log = log = []
    try:
        output = work()
    finally:
        StandIn.log = None

    def replay():
        with torch.utils._python_dispatch._disable_current_modes():
            for op, args, kwargs, result in log:
                for old, new in zip(tree_leaves(result), tree_leaves(op(*args, **kwargs)), strict=True):
                    if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                        old.copy_(new)
        return output

    return replay
