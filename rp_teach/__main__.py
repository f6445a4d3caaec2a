import sys

from rp_teach.cli import main

sys.exit(main())
