"""How dialogue acts are spelt as the model's intents, and the system's turn as its context.

Slots and intents name no domain, so that what is learnt of one domain's "area" serves the
others. The domains spoken of are intents of their own.
"""

from collections.abc import Sequence

DOMAIN = "domain:"


def topic(intents: Sequence[str]) -> tuple[str, ...]:
    """An utterance's domains or, outside dialogues, its intent."""
    return tuple(intent for intent in intents if intent.startswith(DOMAIN)) or tuple(intents)
