"""A copy of unsaved work that outlives a crash."""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from sim.errors import InputError
from sim.formats.level_reader import parse_level
from sim.formats.level_writer import level_text
from sim.formats.text import write_whole
from sim.level import Level
from sim.problem import Grid
from sim.ui.state.document import Document
from sim.ui.state.jobs import Lane


class Recovery:
    def __init__(self, folder: Path, lane: Lane[None]) -> None:
        self._folder, self._lane = folder, lane
        self._file = folder / f"{secrets.token_hex(8)}.json"
        self._kept: Level | None = None

    def keep(self, document: Document) -> None:
        """Call this every so often. Another window may have discarded the copy, so a missing one is made again."""
        level = document.level if document.unsaved else None
        if not self._lane.busy and (level is not self._kept or bool(level) != self._file.exists()):
            self._kept, home = level, document.home
            self._lane.start(lambda _: self.write(level, home))

    def write(self, level: Level | None, home: Path | None) -> None:
        """With no level, the copy is removed."""
        with suppress(OSError, InputError):
            if level is None:
                self._file.unlink(missing_ok=True)
                return
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(
                self._file,
                json.dumps(
                    {"name": level.name, "home": home and str(home.absolute()), "text": level_text(level, level.name)}
                ),
            )

    def left_behind(self) -> tuple[Path, Document] | None:
        """The newest copy that can be read, and its file."""
        for file in sorted(self._folder.glob("*.json"), key=lambda each: each.stat().st_mtime, reverse=True):
            with suppress(OSError, ValueError, KeyError):
                kept = json.loads(file.read_bytes())
                home = Path(kept["home"]) if kept["home"] else None
                # A file that has been edited since must not be overwritten by a plain Save.
                untouched = home and home.exists() and home.stat().st_mtime <= file.stat().st_mtime
                document = Document(Grid(parse_level(kept["text"], kept["name"])), home if untouched else None)
                document.mark_unsaved()
                return file, document
        return None

    def adopt(self, file: Path) -> None:
        self._file = file
