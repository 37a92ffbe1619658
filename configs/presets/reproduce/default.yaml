# Every experiment is repeated with the seeds seed, seed + 1, ... A resume may change `seeds`.
seed: 0
seeds: 3

# Changes to the two dialogue presets of these names, under the keys that `dcda train` takes.
# Both meet the paper's user.
default:
  user:
    acts_per_turn: 2
paper:
  user:
    acts_per_turn: 2

noise:
  # The shares of the user's acts that are misheard, at which the policies are scored.
  levels: [0.0, 0.1, 0.2, 0.3]
  # One set of agents for each seed trains at this level, and is scored at all of them.
  trained_at: 0.2
  # They train this many times as long as the default preset's.
  iteration_factor: 2

transfer:
  # The success on validation goals at which an agent has arrived. It has the default preset's
  # number of iterations to get there.
  target_success: 0.95
