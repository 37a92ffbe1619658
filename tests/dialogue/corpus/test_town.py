import os
import subprocess
import sys
from collections import Counter
from statistics import mean

import pytest

from dcda.dialogue.corpus import load_dataset


@pytest.fixture(scope="module")
def town():
    return load_dataset(None)


def has_match(domain, constraints):
    rows = range(len(next(iter(domain.table.values()))))
    for name, value in constraints.items():
        if name in domain.table:
            meets = {"earliest": value.__le__, "latest": value.__ge__}
            test = meets.get(domain.slot(name).kind, value.__eq__)
            rows = [row for row in rows if test(domain.table[name][row])]
    return bool(rows)


def test_every_goal_can_be_met_and_no_first_choice(town):
    domains = {domain.name: domain for domain in town.domains}
    for dialogue in town.dialogues:
        for position, part in enumerate(dialogue.goal):
            domain = domains[part.domain]
            assert has_match(domain, part.constraints)
            assert not (part.first_constraints and has_match(domain, part.first_constraints))
            assert part.requests or part.booking
            required = {slot.name for slot in domain.slots if slot.required}
            assert required <= {*part.constraints, *part.places}
            assert all(value in domain.slot(s).values for s, value in part.booking.items())
            assert all(part.booking[s] != value for s, value in part.first_booking.items())
            assert {*part.places.values()} <= {p.domain for p in dialogue.goal[:position]}


def test_goals_have_the_shape_of_real_ones(town):
    goals = [dialogue.goal for dialogue in town.dialogues]
    sizes = Counter(map(len, goals))
    assert [sizes[n] / len(goals) for n in (1, 2, 3)] == pytest.approx([0.35, 0.48, 0.17], abs=0.04)
    hotel = [part for goal in goals for part in goal if part.domain == "hotel"]
    assert len(hotel) / len(goals) == pytest.approx(0.39, abs=0.04)
    assert mean(bool(part.booking) for part in hotel) == pytest.approx(0.43, abs=0.06)
    assert mean(bool(part.first_constraints) for part in hotel) == pytest.approx(0.21, abs=0.05)
    assert any(part.first_booking for part in hotel)
    assert Counter(dialogue.split for dialogue in town.dialogues) == {"train": 1200, "test": 300}


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        (("attraction", "area"), ("restaurant", "area"), True),
        (("hotel", "price range"), ("restaurant", "price range"), True),
        (("hotel", "book day"), ("restaurant", "book day"), True),
        (("hotel", "book people"), ("train", "book people"), True),
        (("restaurant", "book time"), ("taxi", "arrive by"), True),
        (("hotel", "book stay"), ("train", "book people"), False),
    ],
)
def test_final_states_repeat_what_real_users_repeat(town, first, second, shared):
    pairs = [
        [dialogue.final_state.get(domain, {}).get(slot) for domain, slot in (first, second)]
        for dialogue in town.dialogues
    ]
    same = [one == other for one, other in pairs if one and other]
    assert len(same) >= 15
    assert mean(same) > 0.85 if shared else mean(same) < 0.4


def test_the_hash_seed_changes_nothing(town):
    code = "from dcda.dialogue.corpus import load_dataset as l; print(l(None).fingerprints['town'])"
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        assert printed.strip() == town.fingerprints["town"]
