"""The memory that a model needs, from the size of its weights."""

GIB = 2**30


def cache_bytes(weight_bytes: int) -> int:
    """The room for keys and values that the engine plans its batches for."""
    return max(3 * GIB // 2, weight_bytes // 2)


def job_bytes(weight_bytes: int) -> int:
    """An upper estimate for one model job: weights, a cache that may overshoot, activations and the libraries."""
    return weight_bytes + 3 * cache_bytes(weight_bytes) // 2 + 2 * GIB
