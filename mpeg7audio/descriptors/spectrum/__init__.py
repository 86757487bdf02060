"""The envelope, what is learned from it, and the spectrum's moments and flatness."""
