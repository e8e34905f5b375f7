"""Lets `python -m tagsetc` run the command line."""

from tagsetc.cli import main

if __name__ == "__main__":
    main()
