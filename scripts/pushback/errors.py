"""The one exception that is shown without a traceback."""

import errno
import os
import traceback

FULL_DISK = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
NO_MEMORY = ("out of memory", "can't allocate memory", "CUBLAS_STATUS_ALLOC_FAILED")
DISK_ADVICE = "Free some space, then run the same command again. Finished work is kept."


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


def first_line(error: BaseException) -> str:
    """The gist of a library's error, to quote inside a message of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def is_out_of_memory(error: Exception) -> bool:
    """Each device and library has its own exception for it, so this goes by their words."""
    return isinstance(error, MemoryError) or any(words in first_line(error) for words in NO_MEMORY)


def explained(error: Exception) -> str:
    """For the terminal. Each library has its own exception for a full disk, so that goes by its words."""
    gist = first_line(error)
    if any(words in gist for words in FULL_DISK):
        return f"The disk is full: {gist}\n{DISK_ADVICE}"
    if is_out_of_memory(error):
        advice = "Try dtype=bfloat16, a smaller model, or a device with more memory. gpus=N spreads it over N GPUs."
        return f"Out of memory: {gist}\n{advice}"
    if isinstance(error, UserError | OSError):
        return str(error)
    return f"An unexpected fault, which is worth reporting:\n{''.join(traceback.format_exception(error))}"
