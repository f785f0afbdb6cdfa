"""One module a command. `adhoc.cli.app` lists them."""
