"""Files as text, and numbers as people type them."""

import json
import math
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.errors import InputError, quoted

MAX_BYTES = 128 * 2**20
MAX_NUMBER = 1e15

MINUSES = str.maketrans(dict.fromkeys("−–—‐‑‒﹣－", "-"))
_DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"({_DECIMAL})\s*(?:(%)|/\s*({_DECIMAL}))?")


@contextmanager
def reading(name: object, line: int | None = None) -> Iterator[None]:
    """Errors raised inside name this file and line, unless they name their own."""
    try:
        yield
    except InputError as error:
        if error.file is None:
            error.file, error.line = None if name is None else str(name), error.line or line
        raise


def read_text(path: Path) -> str:
    """With plain line ends, and no spaces before them."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
        if data is None or len(data) > MAX_BYTES:
            raise InputError(f"the file is over the limit of {MAX_BYTES >> 20} MB", str(path))
        return tidy(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}", str(path)) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 or UTF-16 text; save the file as UTF-8", str(path), line) from None


def tidy(text: str) -> str:
    return "\n".join([*map(str.rstrip, text.replace("\xa0", " ").splitlines()), ""])


def write_whole(path: Path, content: str | bytes) -> None:
    """Either the new content is all there, or the old file is untouched."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("the file is read-only")
        with partial.open("xb") as file:
            try:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                if target.exists():
                    shutil.copymode(target, partial)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}", str(path)) from None


def number(text: str, what: str = "this", low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> float:
    """From `0.1`, `0,1`, `1e-3`, `1/3` or `10%`."""
    typed = text.strip().translate(MINUSES)
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", typed):
        raise InputError(
            f"{what} is {quoted(text)}, whose comma could mark thousands or decimals; write a point or no comma"
        )
    match = (
        _NUMBER.fullmatch(typed.replace(",", ".")) if len(text) < 400 and "," not in typed[-1:] + typed[:1] else None
    )
    if not match:
        raise InputError(f"{what} must be a number, such as 0.1, 1e-3, 1/3 or 10%, not {quoted(text)}")
    divisor = 100.0 if match[2] else float(match[3] or 1)
    value = float(match[1]) / divisor if divisor else math.nan
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low:g} to {high:g}, not {quoted(text)}")
    return value + 0.0


def whole(text: str, what: str = "this", low: int = 0, high: int = 10**9) -> int:
    value = number(text, what, low, high)
    if not value.is_integer():
        raise InputError(f"{what} must be a whole number, not {quoted(text)}")
    return int(value)


def number_text(value: float) -> str:
    """The shortest text that `number` reads back exactly, in a form that any YAML reader takes for a number."""
    text = repr(float(value)).removesuffix(".0")
    if len(text) > 12:
        for denominator in range(3, 100):
            if round(value * denominator) / denominator == value:
                return f"{round(value * denominator)}/{denominator}"
    return text.replace("e", ".0e") if "e" in text and "." not in text else text
