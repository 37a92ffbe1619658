"""A conversation in text: all that lies between the model's reading and the written reply."""
