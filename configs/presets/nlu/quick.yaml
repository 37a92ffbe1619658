# For dialogues, in a few minutes. A dialogue run that has no language model yet trains only this
# preset's `student_alone`, which takes under a minute on one core.
swapped_copies: 0
generated_turns: 24000
teacher:
  epochs: 3
  batch_size: 64
  learning_rate: 0.007
  model: {embedding_size: 128, encoder_size: 128, encoder_layers: 1, decoder_size: 64, dropout: 0.15}
student:
  epochs: 5
  batch_size: 64
  learning_rate: 0.01
  model: {dropout: 0.15}
