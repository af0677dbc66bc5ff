"""What a file says in words: in its attributes, or in the lines above its table."""

import re
from collections.abc import Mapping
from typing import Any

LONGEST, _LONGEST_CLAUSE = 100_000, 500
_CLAUSE_END = re.compile(
    r"(?<![Mm]ag)[.;] |\n| but |(?:,| and) (?=(?!and|which)(?:\w+ ){1,2}(?:is|are|was|were|has|have)\b)"
)


def clauses(about: str, *attributes: Mapping[str, Any]) -> list[str]:
    """The clauses that the pattern `about` is found in, as `words`. An attribute's name begins its first.

    `history` is left out, because it also tells of what is no longer so, and so is what repeats a table's `preamble`.
    """
    texts = (
        f"{name} {text}"[:LONGEST]
        for each in attributes
        for name, text in each.items()
        if name != "history" and (name == "preamble" or str(text) not in str(each.get("preamble", "")))
    )
    found = (clause[:_LONGEST_CLAUSE] for text in texts for clause in _CLAUSE_END.split(text))
    return [words(clause) for clause in found if re.search(about, clause.lower())]


def words(text: object) -> str:
    """In lower case, with one space for any punctuation."""
    return " ".join(re.findall(r"[^\W_]+", str(text).lower()))
