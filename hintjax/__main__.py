import sys

from hintjax.cli import main

sys.exit(main())
