"""From a sample to a DFA: symbolic search, and the description length that selects among candidates."""
