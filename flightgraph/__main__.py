import sys

from flightgraph.cli import main

sys.exit(main())
