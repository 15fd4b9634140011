"""Clustering in one pass, in which each centre is the running mean of the points that it has won."""

import numpy as np

from evogi.kernels.compile import kernel


def running_means(places: np.ndarray, markers: np.ndarray, radius: float, most: int) -> np.ndarray | None:
    """The centres after one pass from `markers`, without those that won no point; or None if there are over `most`.

    A point that is further than `radius` from every centre founds a new one.
    """
    centres, wins = np.zeros((max(most, len(markers)), places.shape[1])), np.zeros(max(most, len(markers)), np.int64)
    centres[: len(markers)] = markers
    fitted = _pass(np.ascontiguousarray(places, np.float32), centres, wins, len(markers), float(radius))
    return centres[wins > 0] if fitted else None


@kernel
def _pass(places: np.ndarray, centres: np.ndarray, wins: np.ndarray, count: int, radius: float) -> bool:
    for i in range(len(places)):
        winner, least = count, radius * radius
        for c in range(count):
            distance = 0.0
            for j in range(places.shape[1]):
                distance += (places[i, j] - centres[c, j]) * (places[i, j] - centres[c, j])
            if distance < least:
                winner, least = c, distance
        if winner == len(centres):
            return False
        count = max(count, winner + 1)
        wins[winner] += 1
        for j in range(places.shape[1]):
            centres[winner, j] += (places[i, j] - centres[winner, j]) / wins[winner]
    return True
