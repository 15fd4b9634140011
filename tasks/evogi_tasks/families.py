"""The built-in parts by family, for tasks whose defaults differ between them."""

DESCENTS = ("bptt", "rtrl", "schmidhuber", "truncated")
SEARCHES = ("hillclimb", "anneal", "juggle", "maes", "cmaes", "ga", "guess")
"""These read the whole sample for each network that they try, so they want few strings and few weights."""
SMOOTH_MODELS = ("srn", "slrnn", "aslrnn", "fsrn", "twolayer", "lstm")
"""Those of a fixed size whose states may drift."""
