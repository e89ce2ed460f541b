from marchland.cli.main import main

raise SystemExit(main())
