# The best figures: BERT as the teacher. It needs `pip install 'dcda[pretrained]'`, downloads
# 440 MB once, and takes about an hour on one core.
reworded_copies: 6
teacher:
  pretrained: google-bert/bert-base-uncased
  pretrained_learning_rate: 0.0001
  # The lowest layers, which stay as they came.
  frozen_layers: 2
  model: {decoder_size: 128, dropout: 0.1}
  steps: 1700
  batch_size: 64
  learning_rate: 0.001
  weight_decay: 0.01
# With so many labelled variants the student needs room and time, and little regularising.
student:
  model:
    # How many numbers it takes over from each of the teacher's word vectors.
    borrowed_size: 160
    encoder_size: 128
    encoder_layers: 2
    attention_size: 64
    decoder_size: 64
    dropout: 0.1
  steps: 10000
  learning_rate: 0.008
  word_dropout: 0
distillation:
  temperature: 1.5
  weight: 0.9
