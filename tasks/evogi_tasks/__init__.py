"""The tasks that ship with evogi, in a module per language family."""
