"""neat-python on a task of evogi's that classifies: the same strings, loss, working set, probes and test.

Its networks pass a signal over one link at each activation, so each symbol is shown for two. They are evaluated either
by its own `RecurrentNetwork`, or a whole population at once in NumPy, which is far quicker. Both read each prefix once.
"""

import configparser
import tempfile
import time
from pathlib import Path

import numpy as np

import neat
from evogi.kernels.trie import trie_of

SCORE_RANGE, ACTIVATIONS_PER_SYMBOL, STEEPNESS = 6.0, 2, 2.5  # Its tanh is tanh(2.5 x).
PATIENCE, GAIN = 300, 0.05


def _mutable(name, mean, spread, rate):
    values = {"init_mean": mean, "init_stdev": spread, "mutate_rate": rate, "mutate_power": spread}
    values |= {"replace_rate": 0.03 * spread, "min_value": -30, "max_value": 30}
    return {f"{name}_{key}": value for key, value in values.items()}


def settings(inputs, population=100):
    """The best of seven that were tried, on other languages than Tomita's."""
    genome = {"num_inputs": inputs, "num_outputs": 1, "num_hidden": 0, "feed_forward": False}
    genome |= {"initial_connection": "full_direct", "enabled_default": True, "enabled_mutate_rate": 0.01}
    genome |= {"conn_add_prob": 0.5, "conn_delete_prob": 0.1, "node_add_prob": 0.1, "node_delete_prob": 0.03}
    genome |= {"compatibility_disjoint_coefficient": 1.0, "compatibility_weight_coefficient": 0.5}
    for name, only in (("activation", "tanh"), ("aggregation", "sum")):
        genome |= {f"{name}_default": only, f"{name}_options": only, f"{name}_mutate_rate": 0}
    genome |= _mutable("weight", 0, 1, 0.2) | _mutable("bias", 0, 1, 0.2) | _mutable("response", 1, 0, 0)
    return {
        "NEAT": {
            "pop_size": population,
            "fitness_criterion": "max",
            "fitness_threshold": 0,
            "no_fitness_termination": True,
            "reset_on_extinction": True,
        },
        "DefaultGenome": genome,
        "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
        "DefaultStagnation": {"species_fitness_func": "max", "max_stagnation": 30, "species_elitism": 2},
        "DefaultReproduction": {"elitism": 1, "survival_threshold": 0.2, "min_species_size": 2},
    }


def population_of(table, seed):
    parser = configparser.ConfigParser()
    parser.read_dict(table)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "neat.ini")).open("w") as file:
            parser.write(file)
        kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Population(neat.Config(*kinds, str(path)), seed=seed)


class Strings:
    """A tape as a prefix tree. The root is read with every input off, so that the empty string has a verdict."""

    def __init__(self, tape):
        self.trie, scored = trie_of(tape.symbols, tape.bounds), tape.targets >= 0
        self.nodes, self.signs = self.trie.visits[scored], np.where(tape.targets[scored] == 0, 1.0, -1.0)
        self.levels = [np.array([0])]
        while len(level := np.flatnonzero(np.isin(self.trie.parents[1:], self.levels[-1])) + 1):
            self.levels.append(level)

    def leads(self, genomes, config):
        """For each genome and each scored step, its score in favour of the label."""
        inputs, units = config.genome_config.num_inputs, max(len(genome.nodes) for genome in genomes)
        weights = np.zeros((len(genomes), units + inputs + 1, units), np.float32)
        biases = np.zeros((len(genomes), 1, units), np.float32)
        for matrix, bias, genome in zip(weights, biases, genomes, strict=True):
            place = {key: unit for unit, key in enumerate(sorted(genome.nodes))}
            for (source, target), link in genome.connections.items():
                if link.enabled:
                    matrix[place.get(source, units - 1 - source), place[target]] = STEEPNESS * link.weight
                    bias[0, place[target]] = STEEPNESS * genome.nodes[target].bias
        driven, recurrent = weights[:, units:] + biases, weights[:, :units]
        states = np.zeros((len(genomes), len(self.trie.parents), units), np.float32)
        for level in self.levels:
            values, drive = states[:, self.trie.parents[level]], driven[:, self.trie.symbols[level]]
            for _ in range(ACTIVATIONS_PER_SYMBOL):
                values = np.tanh(values @ recurrent + drive)
            states[:, level] = values
        return SCORE_RANGE * states[:, self.nodes, 0] * self.signs

    def own_leads(self, genomes, config):
        """The same, by neat-python's networks."""
        inputs = config.genome_config.num_inputs
        shown, outputs = np.eye(inputs + 1, inputs).tolist(), []
        walk = list(zip(self.trie.parents.tolist(), self.trie.symbols.tolist(), strict=True))
        for genome in genomes:
            network, states = neat.nn.RecurrentNetwork.create(genome, config), []
            for parent, symbol in walk:
                if states:
                    network.values[network.active].update(states[parent])
                for _ in range(ACTIVATIONS_PER_SYMBOL):
                    network.activate(shown[symbol])
                states.append(network.values[network.active].copy())
            outputs.append([state[0] for state in states])
        return SCORE_RANGE * np.array(outputs)[:, self.nodes] * self.signs


def generation(population, leads):
    """Make one, and return the best genome of its parents, with that genome's leads."""
    best = []

    def judge(pairs, config):
        genomes = [genome for _, genome in pairs]
        found = leads(genomes, config)
        losses = np.logaddexp(0, -found).mean(axis=1)
        for genome, loss in zip(genomes, losses.tolist(), strict=True):
            genome.fitness = 1 / (0.1 + loss)
        best.extend([genomes[losses.argmin()], found[losses.argmin()]])

    population.run(judge, 1)
    return best


def evaluations_a_second(tape, table, seconds, *, own):
    strings, population, begun = Strings(tape), population_of(table, 1), time.process_time()
    count = 0
    while time.process_time() - begun < seconds:
        count += len(population.population)
        generation(population, strings.own_leads if own else strings.leads)
    rate, some = count / (time.process_time() - begun), list(population.population.values())[:4]
    difference = strings.leads(some, population.config) - strings.own_leads(some, population.config)
    assert np.median(abs(difference)) < 1e-3, "The two evaluators disagree."
    return rate


def solve(task, seed, table, seconds):
    """Whether it passed within so much CPU time, the test errors of its best network, and the time taken."""
    tape, growth, begun = task.tape(1, seed), task.growth(), time.process_time()
    whole, sure = Strings(tape), np.log(1 / task.tolerance - 1)
    probes = [Strings(probe) for probe in task.criterion(tape, seed).probes()]
    best, lowest, passed, attempt = None, np.inf, False, 0
    while not passed and time.process_time() - begun < seconds:
        population, members = population_of(table, 1000 * seed + attempt), np.arange(tape.strings) < growth.first
        working, mark, idle, cycle, attempt = Strings(tape.take(np.flatnonzero(members))), np.inf, 0, 0, attempt + 1
        while not passed and idle < PATIENCE and time.process_time() - begun < seconds:
            champion, leads = generation(population, working.leads)
            everywhere = whole.leads([champion], population.config)[0]
            loss, missed, cycle = np.logaddexp(0, -everywhere).mean(), everywhere <= sure, cycle + 1
            mark, idle = (loss, 0) if loss < (1 - GAIN) * mark else (mark, idle + 1)
            passed = not missed.any() and all(abs(p.leads([champion], population.config)).min() > sure for p in probes)
            if passed or loss < lowest:
                best, lowest = champion, loss
            if (leads.min() > sure or cycle >= growth.epochs) and (missed & ~members).any():
                members[np.flatnonzero(missed & ~members)[: growth.added]] = True
                working, cycle = Strings(tape.take(np.flatnonzero(members))), 0
                for species in population.species.species.values():  # Its records are of other strings.
                    species.fitness_history.clear()
    taken = time.process_time() - begun
    test = Strings(task.shown.tape(task.test(seed)))
    return passed, int((test.leads([best], population.config) <= 0).sum()), taken
