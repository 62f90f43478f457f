"""The same as `hintjax train`."""

import sys

from hintjax.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
