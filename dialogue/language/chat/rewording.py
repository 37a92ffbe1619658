"""Puts a message into words that the model has learnt, before it is read."""

import re
from collections.abc import Container

from ...values import DIGITS
from .keywords import NUMBER
from .vague_times import DATE

_WORD = re.compile(r"[^\W\d_]+")
_SHORTHAND = {
    **dict.fromkeys(("pls", "plz", "plse"), "please"),
    **dict.fromkeys(("ppl", "pax"), "people"),
    # Misspelt so often that a model takes them for words, and does not mend them.
    "cheep": "cheap",
    **dict.fromkeys(("adress", "addres"), "address"),
    **dict.fromkeys(("resturant", "restraunt", "restaraunt", "resteraunt"), "restaurant"),
    **dict.fromkeys(("tmrw", "tmr", "tomorow", "tommorow", "tommorrow"), "tomorrow"),
    **dict.fromkeys(("tix", "tkts"), "tickets"),
    **{"nite": "night", "nites": "nights", "tonite": "tonight", "addr": "address"},
    "nvm": "never mind",
    **{"wanna": "want to", "gimme": "give me", "idc": "i don't care", "idk": "i don't know"},
}

_PARTY = re.compile(
    rf"\b({NUMBER}) adults?,? (?:and |& |\+ |plus )?({NUMBER}) (?:kids?|child(?:ren)?)\b",
    # Beyond ASCII, ignoring case lets a Turkish dotless i stand for the i of "five".
    re.IGNORECASE | re.ASCII,
)
_OTHER_COUNTS = re.compile(
    rf"\b{NUMBER} (?:double |single |twin )?(?=rooms?\b|tables?\b)"
    r"| between the (?:two|2)\b(?: places| locations)?",
    re.IGNORECASE,
)
_EVENING = re.compile(r"\b(?:tonight|(?<!good )(?<!the )evening)\b", re.IGNORECASE)
_BARE_HOUR = re.compile(
    r"\b(?:at|after|by|before|around|about|until) "
    r"(?:[4-9]|1[01]|four|five|six|seven|eight|nine|ten|eleven)(?:[:.]\d\d)?(?: o'?clock)?\b"
    r"(?![:.]\d| ?[ap]\.?m\b| in the | stars?| people| nights| thirty| fifteen| forty)",
    re.IGNORECASE,
)
_NEAR = re.compile(r"\b(?:near|close to|next to|not far from) (?:the|my|our) (\w+)", re.IGNORECASE)


def written_out(text: str) -> str:
    """The same statement without shorthand. It still counts as the user's own words."""
    return _WORD.sub(lambda word: _SHORTHAND.get(word[0].lower(), word[0]), text)


def for_the_model(text: str, nouns: Container[str]) -> str:
    """Without the numbers that would pass for a party or a time, and with "near" as an area.

    This interprets, so a booking never rests on it.
    """

    def party(match: re.Match[str]) -> str:
        return f"{sum(int(DIGITS.get(count.lower(), count)) for count in match.groups())} people"

    def near(match: re.Match[str]) -> str:
        return f"in the same area as the {match[1]}" if match[1].lower() in nouns else match[0]

    if _EVENING.search(text):
        # "Tonight" is about to go as a date, and it is what tells 19:00 from 07:00.
        text = _BARE_HOUR.sub(r"\g<0> pm", text)
    return _NEAR.sub(near, _PARTY.sub(party, _OTHER_COUNTS.sub("", DATE.sub("", text))))
