"""Wordings that are looked for directly: as a check on the model, or since no act stands for them.

Each is searched for in the `plain` form of a message.
"""

import re

from ..lexicon import NUMBER_WORDS, plain_words

_WORD = re.compile(r"[^\W\d_]+")
_SHORTHAND = {
    **dict.fromkeys(("pls", "plz", "plse"), "please"),
    **dict.fromkeys(("ppl", "pax"), "people"),
    # Misspelt so often that a model takes them for words, and does not mend them.
    "cheep": "cheap",
    **dict.fromkeys(("adress", "addres"), "address"),
    **dict.fromkeys(("resturant", "restraunt", "restaraunt", "resteraunt"), "restaurant"),
    **dict.fromkeys(("tix", "tkts"), "tickets"),
    **{"nite": "night", "nites": "nights", "addr": "address"},
    **{"wanna": "want to", "gimme": "give me", "idc": "i don't care", "idk": "i don't know"},
}


def plain(text: str) -> str:
    """Lower-case words between single spaces. "Don't" becomes "do n't"."""
    return " ".join(plain_words(text))


def written_out(text: str) -> str:
    return _WORD.sub(lambda word: _SHORTHAND.get(word[0].lower(), word[0]), text)


def rules_out(line: str, value: str) -> bool:
    """As "anything but Chinese" and "not in the north" do."""
    negation = r"\b(?:not|anything but|anywhere but|except|other than|(?:n't|dont) (?:want|like))"
    return bool(re.search(rf"{negation}(?: in| on| an?| the)* {re.escape(plain(value))}\b", line))


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


HEDGE = _any_of(
    "no|not|n't|dont|cant|wont|never|nope|nah|cancel|stop|wait|hold|later|yet|before|first|but"
    "|maybe|perhaps|probably|possibly|might|unsure|think|thinking|whether|if|unless|or|except"
    "|should i|how|what|whats|when|why|already|tomorrow|today|tonight"
)
CORRECTION = _any_of("^(?:no|nope) ")
YES = _any_of(
    r"^(?:\S+ ){0,2}(?:y|ye[ahps]*|yup|ok|okay|sure|correct|right|exactly|fine|good|great|perfect"
    "|confirm|confirmed|absolutely|definitely|certainly|of course|go ahead|do it|alright|works"
    "|please do|please$)"
)
BOOK_IT = _any_of("(?:book|reserve)(?: it| that| this| them| please|$)|(?:make|do) the booking")
PLAIN_NO = _any_of("^(?:no|nope|nah)(?: thanks| thank you)?$")
QUESTION = _any_of("what|whats|when|where|which|how")
BOOKING = _any_of(r"(?:book|reserv|table|room|ticket|seat)\w*")
FAREWELL = _any_of(r"\w*bye|see you|good night|ciao")
HELP = _any_of("^(?:help|what (?:else )?(?:can|do) you (?:do|offer|help .*)|who are you)$")
REFERENCE = _any_of("ref|reference|(?:confirmation|booking) (?:number|code)")
ANOTHER = _any_of(
    "something else|somewhere else|another(?: one| option)?$|(?:a )?different(?: one)?$|any others?"
    "|(?:other|more) (?:options?|ones?|choices|suggestions)|alternatives?|what else"
    "|(?:later|earlier|next|cheaper|better) (?:one|option)"
)
BARE_NUMBER = _any_of(rf"(?:\d+|{'|'.join(NUMBER_WORDS)})(?: then| instead| please)?$")
# "Is it cheap?" asks about an offer, where "is there a cheap one?" asks for another.
ABOUT_IT = _any_of("^(?:and |ok |so )?(?:is|does|has) (?:it|that|this)(?! possible)")
