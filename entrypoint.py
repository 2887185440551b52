"""The image's entry point: with arguments it is the command line, without them the action."""

import sys

from kdeps_test.cli import action_main, main

if __name__ == "__main__":
    sys.exit(main() if sys.argv[1:] else action_main())
