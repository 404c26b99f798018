"""The one exception that is shown without a traceback."""

import errno
import os
import traceback

FULL_DISK = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
DISK_ADVICE = "Free some space, then run the same command again. Finished work is kept."


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


def first_line(error: BaseException) -> str:
    """The gist of a library's error, to quote inside a message of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def explained(error: Exception) -> str:
    """For the terminal. Each library has its own exception for a full disk or memory, so those go by their words."""
    gist = first_line(error)
    if any(words in gist for words in FULL_DISK):
        return f"The disk is full: {gist}\n{DISK_ADVICE}"
    if isinstance(error, MemoryError) or "out of memory" in gist or "can't allocate memory" in gist:
        return f"Out of memory: {gist}\nTry dtype=bfloat16, a smaller model, or a device with more memory."
    if isinstance(error, UserError | OSError):
        return str(error)
    return f"An unexpected fault, which is worth reporting:\n{''.join(traceback.format_exception(error))}"
