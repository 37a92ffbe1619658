"""The figures of Nishimoto and Costa (BRACIS 2021), from 2,000 dialogues with ConvLab-2's user."""

# By policy and S2M's mode, on random goals.
SCORES = {
    "rule": {
        "off": {"success": 0.9845, "turns_all": 13.48, "turns_success": 13.40},
        "full": {"turns_success": 13.20},
    },
    "dcda": {
        "off": {
            "success": 0.8814,
            "complete": 0.9401,
            "book": 0.8801,
            "turns_all": 14.92,
            "turns_success": 13.84,
        },
        "full": {"turns_success": 13.43},
    },
}
CENTRAL_SHORTFALL = 0.2151
# What S2M added to success, on goals that all share a value.
SUCCESS_GAINED = {"rule": 0.1225, "dcda": 0.0999}
TRAINING_MINUTES = 291
# The seven agents together took this much longer than the central one.
TRAINING_EXCESS = 0.16
