"""The one exception that is shown without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


def first_line(error: BaseException) -> str:
    """The gist of a library's error, to quote inside a message of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
