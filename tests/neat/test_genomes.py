"""NEAT's operators, one at a time. They run as plain Python here, so an index that is out of range raises."""

import numpy as np
import pytest

from evogi_plugins.neat.breeding import breed
from evogi_plugins.neat.dice import dice_of
from evogi_plugins.neat.genome import Genomes, copy, cross, distance, expressed, founded, well_formed
from evogi_plugins.neat.mutation import Innovations, Rates, add_link, add_unit, mutate, remove_link
from evogi_plugins.neat.population import Population
from evogi_plugins.neat.species import SPECIES, Ranking, Selection, allot, rank
from evogi_plugins.neat.wiring import Layout, blocks_of, matrix_shape, pruned
from neat_reference import compatibility, graph_scores, links_of

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")  # The random numbers wrap around on purpose.

LAYOUT = Layout(inputs=2, hidden=3, outputs=1)
OUTPUT, FIRST_UNIT = 3, 4
RESTLESS = Rates(add_unit=0.2, add_link=0.4, remove_link=0.2, min_scale=0.1, max_scale=2.0, replace=0.1)
SELECTION = Selection(
    species=3, weight_cost=1.0, stagnation=5, survival=0.5, pressure=3.0, crossover=0.7, interspecies=0.2, parsimony=0.0
)


def copies(links, rows, layout=LAYOUT):
    """Genomes with these weights, by (target, source), as records whose fields are attributes as in compiled code."""
    matrix = np.zeros(matrix_shape(layout))
    for link, weight in links.items():
        matrix[link] = weight
    (genes, units, members), numbers = founded(matrix, layout, rows)
    roomy = np.zeros((rows, matrix.size), genes.dtype)
    roomy[:, : genes.shape[1]] = genes
    genomes = Genomes(roomy.view(np.recarray), units, members.view(np.recarray))
    return genomes, Innovations(np.zeros((rows, 3), np.int64), np.array([0, numbers]))


def ranked(losses, kinds):
    genomes, _ = copies({}, len(losses))
    genomes.members.loss, genomes.members.species = losses, kinds
    species = np.zeros(3, SPECIES).view(np.recarray)
    species.record = np.inf
    ranking = Ranking(np.zeros(len(losses), np.float32), *np.zeros((3, len(losses)), np.int64))
    rank(genomes, 0, species, ranking, 0.0)
    return genomes, species, ranking


def scores(genomes, row, inputs):
    return np.ravel(graph_scores(blocks_of(expressed(genomes, row, LAYOUT), LAYOUT), 1, inputs))


def test_a_new_unit_splits_a_link_as_the_paper_has_it():
    genomes, innovations = copies({(OUTPUT, 1): 0.5}, 1)
    add_unit(genomes, 0, LAYOUT, innovations, dice_of(1))
    assert links_of(genomes, 0) == {
        0: (1, OUTPUT, 0.5, False),
        1: (1, 0, 1.0, True),
        2: (FIRST_UNIT, OUTPUT, 0.5, True),
    }


@pytest.mark.parametrize("seed", range(4))
def test_a_new_unit_delays_no_signal(seed):
    """Small signals pass through a tanh unchanged. The first weight is made small only after the splits."""
    genomes, innovations = copies({(OUTPUT, 1): 1e-3, (OUTPUT, FIRST_UNIT + OUTPUT): 0.75}, 2)
    for split in range(3):
        add_unit(genomes, 1, LAYOUT, innovations, dice_of(10 * seed + split))
        innovations.counts[0] = 0
    assert genomes.members[1].units == 3
    before, after = (scores(genomes, row, [1, 0, 0, 1, 1, 0]) for row in range(2))
    assert after / after[1] == pytest.approx(before / before[1], rel=1e-3)


def test_the_same_mutation_has_the_same_number_within_a_generation_only():
    genomes, innovations = copies({(OUTPUT, 1): 0.5}, 6)
    for row in (0, 1):
        add_unit(genomes, row, LAYOUT, innovations, dice_of(row))
        add_link(genomes, 2 + row, LAYOUT, innovations, 1.0, dice_of(7))
    innovations.counts[0] = 0
    add_unit(genomes, 4, LAYOUT, innovations, dice_of(0))
    numbers = [list(links_of(genomes, row)) for row in range(5)]
    assert numbers == [[0, 1, 2], [0, 1, 2], [0, 3], [0, 3], [0, 4, 5]]


def test_a_unit_goes_with_the_last_link_that_reads_it():
    chain = {(0, 0): 1, (0, FIRST_UNIT): 2, (1, FIRST_UNIT): 3, (OUTPUT, FIRST_UNIT + 1): 4}
    left = set()
    for seed in range(30):
        genomes, _ = copies(chain, 1)
        remove_link(genomes, 0, LAYOUT, dice_of(seed))
        left.add((genomes.members[0].units, *(link[:3] for link in links_of(genomes, 0).values())))
    assert {(0,), (1, (FIRST_UNIT, OUTPUT, 4.0))} < left
    assert sorted(map(len, left)) == [1, 2, 4, 4]


def test_a_child_has_its_fitter_parent_s_genes_with_weights_from_either():
    genomes, innovations = copies({(OUTPUT, 0): 1.0, (OUTPUT, 1): 1.0}, 3)
    genomes.genes.weight[1], genomes.genes.enabled[1, 0] = 3.0, False
    for row in (0, 1):
        add_link(genomes, row, LAYOUT, innovations, 5.0 + row, dice_of(row))
        innovations.counts[0] = 0
    genomes.genes.enabled[1, 0], fitter, children = False, links_of(genomes, 0), []
    for seed in range(200):
        copy(genomes, 0, 2)
        cross(genomes, 2, 1, dice_of(seed))
        children.append(links_of(genomes, 2))
    assert all(child.keys() == fitter.keys() and child[2] == fitter[2] and child[1][3] for child in children)
    assert {(child[0][2], child[1][2]) for child in children} == {(1, 1), (1, 3), (3, 1), (3, 3), (2, 2)}
    assert np.mean([not child[0][3] for child in children]) == pytest.approx(0.75, abs=0.1)


def test_offspring_follow_shared_fitness_and_not_size():
    losses, kinds = [0.5, 0.1, 0.9, 0.3, np.nan, 0.7, 0.2, 0.8] * 4, [0, 1, 0, 0, 0, 0, 1, 0] * 4
    genomes, species, ranking = ranked(losses, kinds)
    order = np.argsort(losses, kind="stable")
    assert np.array_equal(ranking.best_first, order)
    assert np.array_equal(ranking.by_species, order[np.argsort(np.array(kinds)[order], kind="stable")])
    allot(genomes, 0, species, ranking, SELECTION)
    fitness = 1 / (1 + 3 * np.argsort(order) / 32)
    shared = np.array([fitness[np.array(kinds) == kind].mean() for kind in (0, 1)])
    assert species.offspring[:2] == pytest.approx(32 * shared / shared.sum(), abs=1)
    assert species.offspring.sum() == 32


def test_a_stagnant_species_dies_unless_it_leads():
    genomes, species, ranking = ranked([0.4, 0.3, 0.2, 0.1, 0.5, 0.6], [0, 0, 1, 1, 2, 2])
    species.idle, species.record = SELECTION.stagnation, [0.3, 0.1, 0.9]
    allot(genomes, 0, species, ranking, SELECTION)
    assert list(species.offspring > 0) == [False, True, True]


@pytest.mark.parametrize("layout", [LAYOUT, Layout(1, 0, 1), Layout(2, 2, 3)])
def test_a_genome_stays_sound_through_any_mutations(layout):
    genomes, innovations = copies({}, 1, layout)
    dice, sizes = dice_of(3), set()
    for _ in range(150):
        innovations.counts[0] = 0
        mutate(genomes, 0, layout, innovations, RESTLESS, dice)
        links = links_of(genomes, 0)
        assert well_formed(genomes, 0, layout) and list(links) == sorted(links)
        assert len({link[:2] for link in links.values()}) == genomes.members[0].genes
        sizes.add(genomes.members[0].units)
    assert max(sizes) == layout.hidden


def test_generations_keep_their_best_and_divide_into_species():
    size, rng, dice = 12, np.random.default_rng(0), dice_of(5)
    genomes, innovations = copies({(OUTPUT, 0): 1.0, (OUTPUT, 1): -1.0}, 2 * size)
    _, species, ranking = ranked(np.zeros(size), 0)
    population, meanings = Population(genomes, species, np.array([2.0]), innovations, ranking, LAYOUT), {}
    for first in [0, size] * 5:
        genomes.members.loss[first : first + size] = rng.random(size)
        rank(genomes, first, species, ranking, 0.0)
        breed(population, first, SELECTION, RESTLESS, dice)
        children = range(size - first, 2 * size - first)
        assert links_of(genomes, ranking.best_first[0]) in [links_of(genomes, row) for row in children]
        for row in children:
            links, names = links_of(genomes, row), [-1, -2, -3, -4, *genomes.units[row], -5]
            for number, (source, target, *_) in links.items():  # One number is one link, in every genome.
                meaning = names[source], names[FIRST_UNIT + target]
                assert meanings.setdefault(number, meaning) == meaning
            expected = compatibility(links, links_of(genomes, first), 0.4)
            assert distance(genomes, row, first, 0.4) == pytest.approx(expected, rel=1e-5)
    assert len(set(genomes.members.species)) > 1


def test_pruning_drops_just_the_units_that_no_output_depends_on():
    matrix = np.random.default_rng(0).normal(size=matrix_shape(LAYOUT))
    matrix[1:, FIRST_UNIT] = 0
    small = pruned(matrix, LAYOUT)
    assert not small[2].any() and not small[:, FIRST_UNIT + 2].any()
    before, after = (graph_scores(blocks_of(each, LAYOUT), 1, [0, 1, 1, 0]) for each in (matrix, small))
    assert np.allclose(before, after)
