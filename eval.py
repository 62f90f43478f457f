"""The same as `hintjax eval`."""

import sys

from hintjax.cli import main

if __name__ == "__main__":
    sys.exit(main(["eval", *sys.argv[1:]]))
