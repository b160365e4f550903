"""`python -m cardhall`. It is installed at the top of the namespace `cardhall`."""

import sys

from cardhall.dealer.cli import main

if __name__ == "__main__":
    sys.exit(main())
