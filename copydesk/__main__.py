from copydesk.cli.main import main

raise SystemExit(main())
