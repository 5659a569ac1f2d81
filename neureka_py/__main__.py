from neureka_py.cli import main

raise SystemExit(main())
