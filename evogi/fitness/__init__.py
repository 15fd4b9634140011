"""`evogi.evolve`: any gradient-free learner against a function of the user's.

Nothing is imported here, so that a worker process loads no more than it needs to call the function.
"""
