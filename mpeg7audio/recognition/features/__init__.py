"""What a model observes in a description, one module for each kind."""
