import sys

from kdeps_test.cli import main

sys.exit(main())
