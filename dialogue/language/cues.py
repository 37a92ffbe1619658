"""Wordings that are looked for directly: as a check on the model, or since no act stands for them.

Each is searched for in the `plain` form of a message.
"""

import re

from .utterance import split_words


def plain(text: str) -> str:
    """Lower-case words between single spaces. "Don't" becomes "do n't"."""
    return " ".join(word.text for word in split_words(text) if word.text[0].isalnum())


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


HEDGE = _any_of(
    "no|not|n't|dont|cant|wont|never|nope|nah|cancel|stop|wait|hold|later|yet|before|first|but"
    "|maybe|perhaps|probably|possibly|might|unsure|think|thinking|whether|if|unless|or|except"
    "|should i|how|what|whats|when|why|already|tomorrow|today|tonight"
)
CORRECTION = _any_of("^(?:no|nope) ")
YES = _any_of(
    "y|ye[ahps]*|yup|ok|okay|sure|please|correct|right|exactly|fine|good|great|perfect|confirm"
    "|confirmed|absolutely|definitely|certainly|of course|go ahead|do it|alright|works"
)
BOOKING = _any_of(r"(?:book|reserv|table|room|ticket|seat)\w*")
FAREWELL = _any_of(r"\w*bye|see you|good night|ciao")
HELP = _any_of("^(?:help|what (?:else )?(?:can|do) you (?:do|offer|help .*)|who are you)$")
REFERENCE = _any_of("ref|reference|(?:confirmation|booking) (?:number|code)")
ANOTHER = _any_of(
    "something else|somewhere else|another(?: one| option)?$|(?:a )?different(?: one)?$|any others?"
    "|(?:other|more) (?:options?|ones?|choices|suggestions)|alternatives?|what else"
)
# "Is it cheap?" asks about an offer, where "is there a cheap one?" asks for another.
ABOUT_IT = _any_of("^(?:and |ok |so )?(?:is|does|has) (?:it|that|this)(?! possible)")
