"""The models, learners and extractors that ship with evogi, in a package per family."""
