# The best figures: BERT as the teacher. It needs `pip install 'dcda[pretrained]'`, downloads
# 440 MB once, and takes several times as long as the default.
teacher:
  pretrained: google-bert/bert-base-uncased
  pretrained_learning_rate: 0.00008
  frozen_layers: 2
  learns_swaps: false
  model: {decoder_size: 128, dropout: 0.1}
  steps: 1600
  batch_size: 32
  learning_rate: 0.001
  weight_decay: 0.01
student:
  model: {encoder_layers: 2, dropout: 0.2}
  steps: 6000
  word_dropout: 0.03
