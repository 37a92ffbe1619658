"""A small counter-based generator, so that each dialogue owns its randomness."""

from ..dialogue.kernel import Record, kernel

_WORD = 0xFFFF_FFFF


class Chance(Record):
    key: int
    stream: int
    draws: int


@kernel
def scramble(number: int) -> int:
    # 32-bit steps: the products fit in 64 bits, so nothing overflows with the JIT off.
    number &= _WORD
    number = ((number ^ (number >> 16)) * 0x21F0AAAD) & _WORD
    number = ((number ^ (number >> 15)) * 0x735A2D97) & _WORD
    return number ^ (number >> 15)


@kernel
def seed_chance(chance: Chance, seed: int, stream: int) -> None:
    chance.key = scramble(scramble(seed >> 32) + seed)
    chance.stream = scramble(scramble(stream + 0x9E3779B9) + (seed >> 32))
    chance.draws = 0


@kernel
def below(chance: Chance, limit: int) -> int:
    chance.draws += 1
    return (scramble(scramble(chance.key + chance.draws) ^ chance.stream) * limit) >> 32


@kernel
def happens(chance: Chance, probability: float) -> bool:
    return below(chance, 1 << 24) < probability * (1 << 24)


@kernel
def any_of(chance: Chance, slots: int) -> int:
    """One slot of a mask that is not empty."""
    count, rest = 0, slots
    while rest:
        count, rest = count + 1, rest & (rest - 1)
    for _ in range(below(chance, count)):
        slots &= slots - 1
    slot = 0
    while not (slots >> slot) & 1:
        slot += 1
    return slot
