"""`python -m mpeg7audio` is the command line."""

from mpeg7audio.cli.app import start

if __name__ == "__main__":
    start()
