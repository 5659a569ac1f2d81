from neureka_py.cli.commands import main

raise SystemExit(main())
