"""`python -m adhoc`."""

from adhoc.cli import main

main()
