"""Sweeps: a run for every combination of some options, on this machine's cores or on a Dask cluster.

Nothing is imported here, since a worker must limit its threads before NumPy loads.
"""
