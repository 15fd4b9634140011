"""Learning from a black box: calling it, keeping its answers, and choosing what to ask."""
