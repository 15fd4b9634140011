"""The inference protocol: the judge of the machines that the methods of `evogi infer` find."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from evogi.automata.dfa import Dfa
from evogi.options import Choice, Plugin, Table
from evogi.samples.sample import Sample


@dataclass
class Work:
    """A budget that is counted, not timed, so that a search repeats exactly.

    Searches add to `spent` and stop soon after nothing is `left`. A unit is about one transition of a DFA.
    """

    limit: int
    spent: int = 0
    halt: Callable[[], bool] = field(default=bool, compare=False)
    """Once this holds, nothing is left. What the search then returns is thrown away."""

    @property
    def left(self) -> int:
        """What remains, as an integer that a kernel can take."""
        return 0 if self.halt() else int(min(max(self.limit - self.spent, 0), 2**62))


class Find(NamedTuple):
    """What `Inference.search` returns."""

    dfa: Dfa
    """Minimal, and over the sample's alphabet."""
    smallest: int = 0
    """If no smaller DFA fits every label, as is proved: how many languages of this size were found to fit."""


class Candidate(NamedTuple):
    """A DFA as the judge has scored it."""

    dfa: Dfa
    smallest: int
    bits: float
    errors: int
    """The different strings whose label it does not give. Of a string's copies, the majority counts."""
    methods: tuple[str, ...]
    """One entry for each search that has found it, in order."""


class Inference(Plugin):
    """A score for machines, and repair for DFAs. The engine runs the methods, holds strings out, and stops and resumes.

    Every function here may depend on its arguments alone, and may be called from several threads at once.
    """

    kind: ClassVar[str] = "inference"
    raisable: ClassVar[tuple[str, ...]] = ("patience",)
    """Options that only decide when to stop, and that `resume` may therefore change."""

    holdout: float = Field(
        0.2, ge=0, le=0.5, description="The share of the strings that a second search goes without, to be scored on."
    )
    patience: int = Field(
        8,
        ge=0,
        le=10**9,
        description="Stop after this many rounds without a gain. It is divided by 4 if the automaton fits every "
        "label, and by 4 if several searches have found it.",
    )
    networks: bool = Field(True, description="Train networks, and take candidates from them.")
    shortcut: bool = Field(
        True,
        description="Leave out the dearer methods once a cheap one has explained every label. It is off by default if "
        "an option for the networks is given.",
    )
    memory: bool = Field(True, description="Evolve machines with counters, stacks and queues.")

    @abstractmethod
    def guess(self, sample: Sample) -> Dfa:
        """The best DFA of one state, which is what there is to beat."""

    def guesses(self, sample: Sample) -> list[Any]:
        """That and, for a sample with outputs or classes, the best machine that always gives the same answer."""
        return [self.guess(sample)]

    @abstractmethod
    def score(self, dfa: Any, sample: Sample) -> tuple[float, int]:
        """The `bits` and `errors` of a DFA, or of a machine of any other kind. Fewer bits are better."""

    @abstractmethod
    def saving(self, dfa: Any, sample: Sample) -> float:
        """The bits that it saves over the guess, counted so that k are saved by luck about once in 2ᵏ samples."""

    @abstractmethod
    def repair(self, dfa: Dfa, sample: Sample, work: Work, seed: int, *, thorough: bool) -> Dfa:
        """A minimal DFA near `dfa` that scores no worse. Unless `thorough`, the first that cannot be bettered."""

    def choose(self, candidates: Sequence[Candidate], sample: Sample) -> Candidate:
        """The best DFA, or the best machine for outputs or classes. They come with the fewest bits first."""
        return candidates[0]

    def narrowest(self, chosen: Candidate, rivals: Sequence[Candidate], sample: Sample) -> Candidate:
        """The machine that is chosen by its bits, or else one of its rivals, whose kinds are `narrowed`."""
        return chosen

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        """The model, learner, extractor and budget that suit it, laid out as in a recipe. They outrank the task's."""
        return {}

    @property
    def has_own_searches(self) -> bool:
        """If so, they take the place of the registered methods but the auxiliary ones, and it judges only DFAs."""
        return type(self).methods is not Inference.methods

    def methods(self, sample: Sample, round: int) -> Mapping[str, float]:
        """Its own searches in a round, each with a factor on the round's work. A new search should be a `Method`."""
        return {}

    def search(self, method: str, sample: Sample, work: Work, round: int, seed: int) -> Find | None:
        """Make one of them."""
        return None
