"""python -m sentience_tui is the sentience command."""

import sys

from sentience_tui.cli.main import main

sys.exit(main())
