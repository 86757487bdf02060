"""Hidden Markov models with Gaussian states: training and scoring."""
