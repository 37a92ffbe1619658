# As near to Gao and Li as the simulator goes: an agent for each passenger, a reward for the
# observed band alone, and 40 rounds. It fits much worse than the default.
rounds: 40
reward: {match: band}
maxq: {agents: 25051}
flat: {agents: 25051}
