"""One conversation in text: read a message, let the agents answer it, and write their reply."""

from collections.abc import Sequence
from typing import NamedTuple

from ...acts import DONTCARE, GENERAL, Act
from ...conversation import MAX_USER_ACTS
from ...guarded import GuardedConversation
from ...values import is_bookable
from ..labels import slots_of
from ..reader import MAX_CHARACTERS, Reader
from . import keywords
from .booking_consent import Consent, Statement
from .missed_words import left_behind, listed_instead, mend
from .reply_writer import Writer
from .wording import Topic

_QUESTIONS = ("request", "confirm")


class Exchange(NamedTuple):
    text: str
    # What the message was taken to mean, and the agents' acts. Small talk reaches no agent.
    heard: Sequence[Act] = ()
    said: Sequence[Act] = ()
    # The domains whose booking waits for the user's yes.
    held: Sequence[str] = ()


class TextConversation:
    def __init__(self, conversation: GuardedConversation, reader: Reader, writer: Writer) -> None:
        self._conversation, self._reader, self._writer = conversation, reader, writer
        self._consent = Consent(conversation)
        # The last acts of each side, and the last reply's words.
        self._heard: Sequence[Act] = ()
        self._told, self._text = conversation.last_reply, ""

    def exchange(self, text: str) -> Exchange:
        sentence = self._writer.sentence
        if len(text) > MAX_CHARACTERS:
            return self._aside(sentence("too_long"))
        if not text.strip():
            return self._aside(self._open_question() or self._writer.offer_help("help"))
        text = keywords.written_out(text)
        line = keywords.plain(text)
        if keywords.HELP.search(line):
            return self._aside(self._writer.offer_help("help"))
        heard = self._read(text, line)
        # Half, to leave room for the acts that these imply.
        if len(heard) > MAX_USER_ACTS // 2:
            return self._aside(sentence("too_long"))
        if remark := self._beyond_acts(line, heard):
            return self._aside(remark)
        if not heard:
            return self._aside(self._puzzled())
        if remark := self._small_talk(heard):
            return self._aside(remark, heard)
        refused = {act: self._writer.impossible(act) for act in heard if self._is_impossible(act)}
        for act in heard:
            if act.value and keywords.rules_out(line, act.value):
                refused[act] = self._writer.cannot_exclude(act)
        remarks, acts = list(refused.values()), [act for act in heard if act not in refused]
        if not acts:
            return self._aside(" ".join(remarks), heard)
        return self._answer(Statement(text, acts, is_whole=not refused), remarks)

    def _aside(self, text: str, heard: Sequence[Act] = ()) -> Exchange:
        """A reply that leaves the state as it is."""
        self._text = text
        return Exchange(text, heard, held=list(self._consent.asked))

    def _ended_with(self, sentence: str) -> bool:
        return self._text.endswith(self._writer.sentence(sentence))

    def _read(self, text: str, line: str) -> list[Act]:
        context, domain = self._context(), self._conversation.domain
        if keywords.BARE_NUMBER.search(line) and not any(a.intent in _QUESTIONS for a in context):
            # "Five stars." "There is none." "Four, then."
            numbers = [act for act in self._heard if act.value.isdecimal()]
            context = [*context, *(Act("request", act.domain, act.slot) for act in numbers)]
        heard = [
            listed_instead(line, act, self._conversation.domains.get(act.domain))
            for act in self._reader.read(text, context, domain)
        ]
        if domain is None:
            return heard
        if keywords.PLAIN_NO.search(line) and not any(act.slot for act in heard):
            heard = [Act("deny", domain)]
        if self._ended_with("offer_booking") and len(heard) == 1:
            answers = {"affirm": "book", "deny": "nobook"}
            heard = [heard[0]._replace(intent=answers.get(heard[0].intent, heard[0].intent))]
        heard = heard or self._bare_answer(line, domain)
        return mend(line, heard, self._conversation.domains[domain], self._topic(domain).entity)

    def _bare_answer(self, line: str, domain: str) -> list[Act]:
        """A message that is all one listed value, of just one of the slots that were asked for."""
        lexicon, asked = self._reader.lexicon, slots_of(self._told, "request", domain)
        answers = [
            Act("inform", domain, phrases.slot.name, value)
            for tag, phrases in lexicon.slots[domain].items()
            if phrases.slot.name in asked and (value := lexicon.value(domain, tag, line))
            if lexicon.is_listed(domain, tag, value) and not phrases.is_number
        ]
        return answers if len(answers) == 1 else []

    def _context(self) -> list[Act]:
        """The system's last turn, with a held booking as the confirmation that it was."""
        checks = [
            Act("confirm", domain, slot, value)
            for domain, booking in self._consent.asked.items()
            for slot, value in booking.details.items()
        ]
        return checks or self._told

    def _topic(self, domain: str) -> Topic:
        conversation = self._conversation
        return Topic(conversation.state.get(domain, {}), conversation.entity(domain) or {})

    def _checks(self) -> list[str]:
        checks = []
        for domain, booking in self._consent.asked.items():
            reference, earlier = self._conversation.booked.get(domain, ("", booking))
            if earlier.entity != booking.entity:
                checks.append(self._writer.sentence("still_booked", value=reference))
            checks.append(self._writer.booking("check_booking", domain, self._topic(domain)))
        return checks

    def _open_question(self) -> str:
        questions = [act for act in self._told if act.intent in _QUESTIONS]
        return " ".join(self._checks()) or self._writer.write(questions)

    def _small_talk(self, heard: Sequence[Act]) -> str | None:
        """The reply to a message that gives the agents nothing to act on."""
        writer, intents = self._writer, {act.intent for act in heard}
        answers = any(act.intent == "confirm" for act in self._context())
        bare = ("greet", "thank") if answers else ("greet", "thank", "affirm", "deny")
        if any(act.slot or act.intent not in bare for act in heard):
            return None
        question = self._open_question()
        if "thank" in intents:
            return f"{writer.sentence('welcome')} {question or writer.sentence('anything_else')}"
        if "greet" in intents:
            return f"{writer.sentence('hello')} {question or writer.offer_help('help')}"
        if question:
            return self._puzzled()
        domain = self._conversation.domain
        if self._ended_with("anything_else") or domain is None:
            return writer.sentence("goodbye") if "deny" in intents else writer.offer_help("help")
        if "deny" in intents or not self._conversation.entity(domain):
            return writer.sentence("ask_change")
        return writer.next_steps(domain, domain in self._conversation.booked)

    def _puzzled(self) -> str:
        writer = self._writer
        prompt = (
            writer.sentence("rephrase") if self._conversation.domain else writer.offer_help("help")
        )
        return f"{writer.sentence('not_understood')} {self._open_question() or prompt}"

    def _beyond_acts(self, line: str, heard: Sequence[Act]) -> str | None:
        """The reply to a wish for which users have no act."""
        conversation, writer = self._conversation, self._writer
        domain = conversation.domain
        if domain is None or any(act.slot for act in heard):
            return None
        if keywords.ANOTHER.search(line) and all(act.domain in (domain, GENERAL) for act in heard):
            return f"{writer.sentence('one_at_a_time')} {writer.criteria(domain)}".strip()
        if keywords.REFERENCE.search(line) and conversation.booked:
            named = [act.domain for act in heard if act.domain != GENERAL]
            if all(name in conversation.booked for name in named):
                return " ".join(map(self._read_back, dict.fromkeys(named or conversation.booked)))
        return None

    def _read_back(self, domain: str) -> str:
        reference, booking = self._conversation.booked[domain]
        topic = Topic(booking.entity | booking.details, booking.entity)
        return self._writer.write(
            [Act("book", domain), Act("inform", domain, "ref", reference)], {domain: topic}
        )

    def _is_impossible(self, act: Act) -> bool:
        domain = self._conversation.domains.get(act.domain)
        slot = domain and domain.slot(act.slot)
        if not slot or not slot.booking or act.intent != "inform":
            return False
        is_open = act.value == DONTCARE or "same" in act.value.split()
        return not (is_open or is_bookable(slot, act.value))

    def _answer(self, statement: Statement, remarks: list[str]) -> Exchange:
        conversation, writer, consent = self._conversation, self._writer, self._consent
        acts = self._with_withdrawals(self._about_booking(statement))
        declined = [act.domain for act in acts if act.intent == "nobook"]
        for domain in declined:
            if domain in consent.asked or domain not in conversation.booked:
                remarks.append(writer.sentence("not_booked"))
            else:
                remarks.append(
                    writer.sentence("cannot_cancel", value=conversation.booked[domain][0])
                )
        for domain in [d for d in consent.asked if all(act.domain != d for act in acts)]:
            remarks.append(writer.booking("left_unbooked", domain, self._topic(domain)))
        self._heard = acts
        consent.hear(statement, self._context())
        reply = conversation.respond(acts, may_book=consent.may_book)
        consent.note_reply(reply)
        checks = self._checks()
        told = [a for a in reply if not self._is_in_check(a) and not self._is_idle(a, acts, reply)]
        self._told = [*told, *self._missing(told)]
        topics = {a.domain: self._topic(a.domain) for a in self._told if a.domain != GENERAL}
        if topics or checks or Act("bye", GENERAL) in reply:
            text = writer.write(self._told, topics)
        else:
            text = self._acknowledgement(acts, bool(remarks))
        text = " ".join(filter(None, [*remarks, text, *checks]))
        return self._aside(text, acts)._replace(said=reply)

    def _is_in_check(self, act: Act) -> bool:
        """Whether "Shall I book it?" takes the act's place. A yes must answer one question only."""
        if act.domain not in self._consent.asked:
            return act.intent == "reqmore" and bool(self._consent.asked)
        key = self._conversation.domains[act.domain].entity_slot
        return act.intent == "confirm" or (act.intent, act.slot) == ("inform", key)

    def _is_idle(self, act: Act, heard: Sequence[Act], reply: Sequence[Act]) -> bool:
        """A question that simulated users put up with, and that would only puzzle a person."""
        domain = self._conversation.domains.get(act.domain)
        slot = domain and domain.slot(act.slot)
        if act.intent != "request" or not domain or not slot:
            return False
        if Act("nooffer", act.domain) in reply:
            return slot.booking or slot.name == domain.entity_slot
        wanted = self._topic(act.domain).wanted.get(act.slot, DONTCARE)
        # "The same" with nothing to refer to leaves the old value in place, and in doubt.
        is_doubted = any(a[1:3] == act[1:3] and "same" in a.value.split() for a in heard)
        return wanted != DONTCARE and not is_doubted and Act("nobook", act.domain) not in reply

    def _missing(self, told: Sequence[Act]) -> list[Act]:
        """Simulated users know what is needed, so an agent may just wait. People do not."""
        name = self._conversation.domain
        if name is None or any(act.intent in (*_QUESTIONS, "nooffer", "bye") for act in told):
            return []
        topic, slots = self._topic(name), self._conversation.domains[name].slots
        empty = [s for s in slots if topic.wanted.get(s.name, DONTCARE) == DONTCARE]
        needed = [slot for slot in empty if slot.required and slot.name not in topic.wanted]
        if not needed and topic.entity and self._consent.is_under_way(name):
            needed = [slot for slot in empty if slot.booking]
        return [Act("request", name, slot.name) for slot in needed]

    def _acknowledgement(self, acts: Sequence[Act], has_remark: bool) -> str:
        """For when the agents have nothing to add, which would read as not having listened."""
        writer, domain = self._writer, self._conversation.domain
        intents = {act.intent for act in acts}
        if has_remark or domain is None:
            return writer.sentence("anything_else")
        topic, is_booked = self._topic(domain), domain in self._conversation.booked
        if "book" in intents and is_booked:
            return self._read_back(domain)
        if not topic.wanted and "inform" in intents and (criteria := writer.criteria(domain)):
            return criteria
        if topic.entity and intents & {"inform", "affirm"}:
            return f"{writer.summary(domain, topic)} {writer.next_steps(domain, is_booked)}"
        return f"{writer.sentence('noted')} {writer.sentence('anything_else')}"

    def _about_booking(self, statement: Statement) -> list[Act]:
        """To "Shall I book it?", yes means book, and no without a change means do not."""
        acts = []
        for act in statement.acts:
            if act.domain not in self._consent.asked or act.slot:
                acts.append(act)
            elif act.intent == "affirm":
                acts += [act, Act("book", act.domain)]
            elif act.intent != "deny":
                acts.append(act)
            elif not any(other[:2] == ("inform", act.domain) for other in statement.acts):
                acts.append(Act("nobook", act.domain))
        return list(dict.fromkeys(acts))

    def _with_withdrawals(self, acts: list[Act]) -> list[Act]:
        """Gives up the wishes that a change of mind leaves behind."""
        for name in dict.fromkeys(act.domain for act in acts if act.slot):
            before = self._topic(name).wanted
            now = {act.slot: act.value for act in acts if act[:2] == ("inform", name) and act.slot}
            slots = left_behind(self._conversation.domains[name], before, now)
            acts = [act for act in acts if act[:2] != ("inform", name) or act.slot not in slots]
            acts += [Act("inform", name, slot, DONTCARE) for slot in slots if slot in before]
        return acts
