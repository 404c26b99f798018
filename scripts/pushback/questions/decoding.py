"""The text of a file that a user saved."""

import re
from pathlib import Path

from bs4.dammit import UnicodeDammit

from pushback.errors import UserError

# A byte-order mark decides first; Excel's "Unicode text" has one. Its plain CSV is Windows-1252.
ENCODINGS = ["utf-8", "windows-1252"]
# Bytes that are not UTF-8, as "surrogateescape" decodes them.
_STRAY = r"\udc80-\udcff"


def read_text(path: Path, may_be_windows_1252: bool = False) -> str:
    """Every line ends in \\n."""
    data = path.read_bytes() or b"\n"
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    is_binary = "\0" in text[:8]  # as a workbook is, or UTF-16 without its mark
    is_unicode = (decoded.original_encoding or "").startswith("utf") and not decoded.contains_replacement_characters
    if not is_unicode and not is_binary:
        _refuse_damaged_utf8(path, data, may_be_windows_1252)
    is_guess = decoded.original_encoding not in (None, decoded.detector.sniffed_encoding, *ENCODINGS)
    if is_guess or is_binary or decoded.contains_replacement_characters:
        raise UserError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _refuse_damaged_utf8(path: Path, data: bytes, may_be_windows_1252: bool) -> None:
    """One stray byte would have a whole UTF-8 file read as Windows-1252, and every Pelé in it as PelÃ©."""
    text = data.decode("utf-8", "surrogateescape")
    stray = re.search(f"[{_STRAY}]", text)
    has_utf8 = re.search(rf"[^\x00-\x7f{_STRAY}]", text)  # a byte-order mark, or any character of several bytes
    if stray and (has_utf8 or not may_be_windows_1252):
        line = len(re.split(r"\r\n?|\n", text[: stray.start()]))
        why = "other text in the file is" if has_utf8 else "JSON has to be"
        raise UserError(f"{path}, line {line} is not UTF-8, though {why}. Correct it, and save the file as UTF-8.")
