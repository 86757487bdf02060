"""A model of whole clips, which the best recipe adds to the Markov models."""
