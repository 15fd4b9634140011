"""The run folder and the files in it. Nothing is pickled, and nothing in a folder is ever run."""
