"""`python -m copydesk`: the same as the command `copydesk`."""

from copydesk.cli.main import main

raise SystemExit(main())
