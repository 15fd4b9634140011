"""NEAT's whole loop, compiled: breed, score and rank."""

import functools
from collections.abc import Callable

from evogi.kernels.compile import kernel
from evogi.kernels.integers import int64
from evogi.kernels.losses import Loss
from evogi_plugins.neat.breeding import breed
from evogi_plugins.neat.dice import Dice
from evogi_plugins.neat.mutation import Rates
from evogi_plugins.neat.population import Population
from evogi_plugins.neat.schedule import Schedule
from evogi_plugins.neat.scoring import Workspace, scorer
from evogi_plugins.neat.species import Selection, rank


@functools.cache
def generations_driver(loss: Loss) -> Callable[..., int]:
    score = scorer(loss)

    @kernel
    def generations(
        population: Population,
        scoring: tuple[Schedule, Workspace, bool],
        settings: tuple[Selection, Rates],
        count: int,
        dice: Dice,
    ) -> int:
        """Make so many generations from the one in the first half, and return the row of the best genome of the last.

        The last entry of `scoring` says that the schedule is new, so that the first must be scored on it too.
        """
        genomes, species, _, _, ranking, layout = population
        (schedule, space, new), (selection, rates) = scoring, settings
        size, first = len(ranking.costs), int64(0)
        for generation in range(count + 1):
            if generation:
                breed(population, first, selection, rates, dice)
                first = size - first
            if generation or new:
                score(genomes, (first, first + size), layout, schedule, space)
            rank(genomes, first, species, ranking, selection.parsimony)
        return ranking.best_first[0]

    return generations
