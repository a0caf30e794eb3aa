"""The theme and the size of text, kept from one launch to the next."""

import json
from contextlib import suppress
from pathlib import Path

from sim.errors import InputError
from sim.formats.text import write_whole
from sim.picture.theme import THEMES
from sim.ui.state.session import View


def restore(view: View, file: Path) -> None:
    """A missing or damaged file leaves the defaults."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(file.read_bytes())
        if kept["theme"] in THEMES:
            view.theme, view.large_text = kept["theme"], bool(kept["large_text"])


def keep(view: View, file: Path) -> None:
    with suppress(OSError, InputError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, json.dumps({"theme": view.theme, "large_text": view.large_text}))
