"""Cutting a Cassandra file into statements: `KEYWORD : index : index … value value …`.

Line ends mean nothing in the format. A large file has millions of statements but few distinct words, so words
are numbered, and each is then read only once.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from sim.formats.text import MINUSES
from solvers.arrays import Floats, floats, ints

_PIECE = re.compile(r"(?s).{1,200000}\S*")
_COLON = 0


class Statements:
    """A *place* is the position of a word in the file."""

    def __init__(self, text: str) -> None:
        self._text = re.sub("#.*", "", text if text.isascii() else text.translate(MINUSES))
        numbers = defaultdict(count(1).__next__, {":": _COLON})
        pieces = (map(numbers.__getitem__, _split(piece[0])) for piece in _PIECE.finditer(self._text))
        self._word = np.concatenate([ints([]), *(np.fromiter(piece, np.int32) for piece in pieces)])  # [place]
        self._vocabulary = list(numbers)

        colon = np.concatenate(([False], self._word == _COLON, [False]))
        begins = colon[2:] & ~colon[1:-1] & ~colon[:-2]
        for place in self._where(("include", "exclude")):  # The one keyword of two words.
            if place and begins[place] and self.word(place - 1).lower() == "start":
                begins[place - 1 : place + 1] = True, False
        begins[:1] = True
        self.begin = ints(np.flatnonzero(begins))  # [statement] the place of its keyword
        self.end = ints(np.append(self.begin[1:], len(self._word))[: len(self.begin)])
        self.colons = ints(np.add.reduceat(colon[1:-1], self.begin, dtype=np.int32))

    def word(self, place: int) -> str:
        return self._vocabulary[int(self._word[place])]

    def words(self, begin: int, end: int) -> list[str]:
        return [self._vocabulary[word] for word in self._word[begin:end].tolist()]

    def read(self, places: NDArray[np.integer[Any]], reader: Callable[[str], float]) -> Floats:
        """What `reader` makes of the words at these places. Its errors name the line."""
        words, meaning = self._word[places], np.zeros(len(self._vocabulary))
        meaning[words] = 1
        for word in np.flatnonzero(meaning).tolist():
            try:
                meaning[word] = reader(self._vocabulary[word])
            except InputError as error:
                error.line = self.line(int(places[words == word].min()))
                raise
        return floats(meaning[words])

    def line(self, place: int | None = None) -> int:
        """By default the last that has a word. Slow: it is for messages."""
        place = len(self._word) - 1 if place is None else place
        totals = accumulate(len(_split(line)) for line in self._text.split("\n"))
        return next(line for line, total in enumerate(totals, 1) if total > place)

    @contextmanager
    def at(self, place: int | None) -> Iterator[None]:
        """Errors raised inside name this word's line, unless they name their own."""
        try:
            yield
        except InputError as error:
            error.line = error.line or self.line(place)
            raise

    def _where(self, wanted: tuple[str, ...]) -> list[int]:
        matching = np.array([word.lower() in wanted for word in self._vocabulary])
        places: list[int] = np.flatnonzero(matching[self._word]).tolist() if matching.any() else []
        return places


def _split(text: str) -> list[str]:
    return text.replace(":", " : ").replace(";", " ").split()
