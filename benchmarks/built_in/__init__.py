"""The built-in model `speech-music`: its training, and its accuracy on other material."""
