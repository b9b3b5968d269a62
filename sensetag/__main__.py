"""The entry point of `python -m sensetag`."""

from sensetag.cli import main

main()
