"""The text of a file that a user saved."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from pushback.errors import UserError

# A byte-order mark decides first; Excel's "Unicode text" has one. Its plain CSV is Windows-1252.
ENCODINGS = ["utf-8", "windows-1252"]


def read_text(path: Path) -> str:
    """Every line ends in \\n."""
    decoded = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    is_guess = decoded.original_encoding not in (None, decoded.detector.sniffed_encoding, *ENCODINGS)
    is_binary = "\0" in text[:8]  # as a workbook is, or UTF-16 without its mark
    if is_guess or is_binary or decoded.contains_replacement_characters:
        raise UserError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
