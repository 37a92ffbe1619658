# About a minute on one core, for dialogues. A dialogue run that has no language model yet trains
# this student, without a teacher.
swapped_copies: 0
generated_turns: 24000
teacher: {epochs: 1}
student:
  epochs: 5
  batch_size: 64
  learning_rate: 0.01
  model: {dropout: 0.15}
