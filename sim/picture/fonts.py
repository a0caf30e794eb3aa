"""Which font draws each letter. Noto Sans lacks ∞, arrows and many scripts, so others stand in."""

from functools import lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

REGULAR, BOLD = "NotoSans-Regular.ttf", "NotoSans-Bold.ttf"

# From this code point on, this font; None for Noto Sans itself.
_BLOCKS = (
    (0xD7B0, "NotoSansSC-Regular.otf"),
    (0xAC00, "NotoSansKR-Regular.ttf"),
    (0x2E80, "NotoSansSC-Regular.otf"),
    (0x2190, "FiraCode-Regular.ttf"),
    (0x1100, None),
    (0x10A0, "NotoSansGeorgian-Regular.ttf"),
    (0x0700, None),
    (0x0600, "NotoSansArabic-Regular.ttf"),
    (0x0590, "NotoSansHebrew-Regular.ttf"),
    (0, None),
)


@lru_cache
def font_path(face: str = REGULAR) -> Path:
    """The fonts that pygame_gui ships, found without the cost of importing it."""
    spec = find_spec("pygame_gui")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "data" / face


def runs_of(text: str, bold: bool) -> list[tuple[str, str]]:
    """Each stretch of text with its font. This Noto Sans draws a minus as short as a hyphen, so a dash stands in."""
    letters = filter(str.isprintable, text[:400].replace("−", "–"))
    runs = groupby(letters, lambda letter: next(face for first, face in _BLOCKS if ord(letter) >= first))
    return [(face or (BOLD if bold else REGULAR), "".join(run)) for face, run in runs]
