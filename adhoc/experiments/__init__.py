"""`adhoc train` and `adhoc evaluate`: the experiments of the thesis."""
