"""What reading converted and dropped, counted over all the casts."""

from collections import Counter
from typing import SupportsInt


class Findings:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, sentence: str, count: SupportsInt = 1) -> None:
        """`{n}` in the sentence stands for the total of its counts."""
        if int(count):
            self._counts[sentence] += int(count)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(sentence.replace("{n}", f"{count:,}") for sentence, count in self._counts.items())

    @property
    def losses(self) -> str:
        """The notes that say what was dropped, for a message that nothing is left."""
        return " ".join(note for note in self.notes if note.startswith("Dropped"))
