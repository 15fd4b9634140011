"""The prover protocol."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from evogi.claims import Claim
from evogi.models.network import Network

__all__ = ["Argument", "Claim", "Hardened", "Prover"]


@dataclass(frozen=True)
class Argument:
    """What a prover came to: a certificate, counterexamples, or the reason for neither."""

    certificate: Mapping[str, Any] | None = None
    """Only if the claim is proved: the fields of proof.json by which another program can confirm that."""
    arithmetic: str = "exactly"
    """For a proof, the close of the claim's sentence: the arithmetic in which it holds."""
    counterexamples: list[tuple[str, ...]] = field(default_factory=list)
    """Strings that may break the claim, the best first. Each is run before it is believed."""
    shortest: bool = False
    """Whether no shorter string than the first of them breaks it."""
    reason: str = ""
    """Otherwise a sentence: what was tried, and why that settles nothing."""
    work: int = 0
    """About as many steps of the network as would take so long, which `proof=true` counts against its budget."""


class Hardened(NamedTuple):
    network: Network | None
    work: int


class Prover(ABC):
    """Supply `name`, `suits` and `argue`. Its result may depend on the claim and the seed alone, never on the clock."""

    name: ClassVar[str]
    """The `method` in proof.json."""
    priority: ClassVar[int] = 0
    """Provers take their turns from the highest down, until one settles the claim."""
    proves: ClassVar[bool] = True
    """False for one that only looks for counterexamples."""
    hardens: ClassVar[bool] = False
    """Whether it supplies `harden`, which `proof=true` needs."""

    @abstractmethod
    def suits(self, claim: Claim) -> bool: ...

    @abstractmethod
    def argue(self, claim: Claim, seed: int) -> Argument:
        """It may raise InputError, whose message then stands as its reason."""

    def harden(self, claim: Claim, seed: int) -> Iterator[Hardened]:
        """For a claim about a network: tries at moving its weights to where this prover can prove the claim."""
        return iter(())
