"""`proof=true`: a network passes the last stage only once it is proved equal to the DFA that is extracted from it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evogi.automata.dfa import constant_dfa
from evogi.claims import Claim
from evogi.config import Config
from evogi.engine.extraction import default_extractor
from evogi.engine.proving import Names, Settlement, proof_of, provers_for, settle
from evogi.errors import InputError
from evogi.extractors import Extractor
from evogi.learners.base import State
from evogi.learners.lesson import Lesson
from evogi.machines import Machine
from evogi.models.network import Network
from evogi.registry import Registry
from evogi.samples.sample import Sample, bounds_of
from evogi.samples.tape import Tape
from evogi.store.proof_file import Proof

_EFFORT = 0.1
"""Moving the weights is cheaper than a long search for boxes."""
_MOST_STRINGS, _LONGEST_STRING, _ADDED_AT_ONCE = 32, 200, 8
_TURNS_BETWEEN_ATTEMPTS, _ATTEMPTS = 8, 6
_READINGS_PER_EXTRACTION = 100
"""About what one costs, in readings of the training strings."""
_NONE = -1


class Certification(NamedTuple):
    weights: np.ndarray | None
    """Those that are proved, which may have been moved for it."""
    steps: int


class Certifier:
    """It is given the training strings and nothing else of the task. Its arrays lie among the learner's."""

    def __init__(self, extractor: Extractor, training: Sample, registry: Registry, seed: int) -> None:
        self._extractor, self._training, self._registry, self._seed = extractor, training, registry, seed

    def start(self) -> State:
        strings = np.full((_MOST_STRINGS, _LONGEST_STRING), _NONE, np.int16)
        counts = {name: np.array(0) for name in ("differing_count", "proof_attempts", "proof_turn")}
        return {"differing": strings, "differing_labels": np.zeros(_MOST_STRINGS, np.bool_), **counts}

    def lesson(self, lesson: Lesson, state: State) -> Lesson:
        """With the strings on which a network differed from its DFA. To a learner, each addition is a later stage."""
        if (count := int(state["differing_count"])) <= 0:
            return lesson
        rows, architecture = state["differing"][:count], lesson.architecture
        bounds, labels = bounds_of((rows >= 0).sum(axis=1)), state["differing_labels"][:count]
        more = architecture.presentation.tape(Sample(architecture.alphabet, rows[rows >= 0], bounds, labels))
        return replace(lesson, tape=_joined(lesson.tape, more), stage=lesson.stage + count)

    def exhausted(self, state: State) -> bool:
        """Whether this attempt had better be given up."""
        return bool(state["proof_attempts"] >= _ATTEMPTS)

    def certify(self, network: Network, state: State, turn: int, passes: Callable[[Network], bool]) -> Certification:
        """The result `passes` the last stage. After each failure the learner is left alone for twice as long."""
        if turn < state["proof_turn"]:
            return Certification(None, 0)
        steps = 0
        for proved, work in self._tries(network, state, passes):
            steps += work
            if proved:
                return Certification(proved.flat, steps)
        state["proof_turn"][...] = turn + (_TURNS_BETWEEN_ATTEMPTS << min(int(state["proof_attempts"]), _ATTEMPTS))
        state["proof_attempts"] += 1
        return Certification(None, steps)

    def proof(self, network: Network, automaton: Machine) -> Proof:
        """For the run's folder. It repeats what `certify` found."""
        claim, settlement = self._settle(network, automaton)
        return proof_of(claim, Names("the network", "the automaton extracted from it"), settlement)

    def _tries(
        self, network: Network, state: State, passes: Callable[[Network], bool]
    ) -> Iterator[tuple[Network | None, int]]:
        """The network as it is, and then as each prover hardens it; each if it is proved, and with the work."""
        yield None, _READINGS_PER_EXTRACTION * len(self._training.symbols)
        if (automaton := self._extract(network)) is None:
            return
        claim, (_, argument) = self._settle(network, automaton)
        yield (network if argument.certificate is not None and passes(network) else None), argument.work
        self._remember(state, argument.counterexamples, automaton, network)
        for prover in provers_for(claim, self._registry):
            for hardened, work in prover.harden(claim, self._seed):
                yield None, work
                if hardened and passes(hardened) and (own := self._extract(hardened)) is not None:
                    argument = self._settle(hardened, own)[1].argument
                    yield (None if argument.certificate is None else hardened), argument.work

    def _extract(self, network: Network) -> Machine | None:
        """Unless it judges a training string otherwise than the network does."""
        try:
            automaton = self._extractor.extract(network, self._training, self._seed)
        except InputError:
            return None
        return None if Claim(network, automaton).broken_by(self._training).any() else automaton

    def _settle(self, network: Network, automaton: Machine) -> tuple[Claim, Settlement]:
        claim = Claim(network, automaton, effort=_EFFORT)
        return claim, settle(claim, provers_for(claim, self._registry), self._seed)

    def _remember(self, state: State, strings: list[tuple[str, ...]], automaton: Machine, network: Network) -> None:
        """They take the automaton's labels, and the places of the oldest. A predictor learns from members alone."""
        sample = Sample.of([string for string in strings if len(string) <= _LONGEST_STRING], alphabet=network.alphabet)
        labels = automaton.classify(sample)
        for row in np.flatnonzero(labels | network.presentation.classifies)[:_ADDED_AT_ONCE]:
            place = int(state["differing_count"]) % _MOST_STRINGS
            state["differing"][place], state["differing_labels"][place] = _NONE, labels[row]
            state["differing"][place, : sample.lengths[row]] = sample.take([row]).symbols
            state["differing_count"] += 1


def extractor_for_proof(config: Config, registry: Registry) -> Extractor:
    """The run's own or else the default, once it is certain that such a network can be trained to a proof."""
    if config.inference:
        raise InputError("proof=true is for `evogi run`. To prove what `infer` finds: evogi verify RUN target=FILE")
    architecture = config.architecture
    everything = constant_dfa(config.alphabet, accepts=True)
    claim = Claim(Network(architecture, np.zeros(architecture.size), "softmax"), everything)
    if not any(prover.hardens for prover in provers_for(claim, registry)):
        raise InputError(
            f"proof=true cannot be used with model={config.model.name} on task={config.task.name}. It needs a network "
            "of bounded state that accepts or predicts each string on its own, as for a regular language. "
            "Train without it, and then try `evogi verify`."
        )
    return config.extractor or default_extractor(architecture, registry)


def _joined(first: Tape, second: Tape) -> Tape:
    symbols, targets = np.append(first.symbols, second.symbols), np.append(first.targets, second.targets)
    bounds = np.append(first.bounds, second.bounds[1:] + first.steps)
    return Tape.of(symbols, targets, bounds, np.append(first.resets, second.resets), first.low, first.high)
