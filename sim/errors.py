"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used. Reads as `file:line: cause`."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        if self.file is None and self.line is not None:
            place = f"line {self.line}"
        return f"{place}: {self.cause}" if place else self.cause


def quoted(text: str) -> str:
    """A user's text, short enough and plain enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """A cause that suggests the nearest known word, or else lists them."""
    known = list(known)
    by_lower = {name.lower(): name for name in known[:1000]}
    close = [by_lower[match] for match in get_close_matches(word[:100].lower(), by_lower, n=1)]
    listed = ", ".join(known[:40]) + (", …" if len(known) > 40 else "")
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from: {listed}."
    return f"unknown {what} {quoted(word)}. {advice}"
