"""From options to a finished run: the problem, the islands that search it, and the loop that saves them."""
