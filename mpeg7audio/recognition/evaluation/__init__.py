"""How well a recipe recognizes sounds that it was not trained on."""
