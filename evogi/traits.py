"""What parts declare about themselves, so that other parts and the defaults need know neither name nor class.

A subclass inherits the traits of its base, and is therefore treated as its base is.
"""

from abc import abstractmethod
from typing import ClassVar


class ModelTraits:
    integer: ClassVar[bool] = False
    """Its weights are whole numbers, so that it counts exactly. A network rounds them."""
    exact_gradient: ClassVar[bool] = True
    """False if the backward forms give a stand-in for the gradient, as they must for a threshold."""
    drifts: ClassVar[bool] = False
    """Its states may drift on long strings until training makes them settle, which regular tasks then insist on."""
    has_stack: ClassVar[bool] = False
    """It has a stack, and so takes a context-free language as members and others to classify."""
    leaks: ClassVar[bool] = False
    """It loses a little certainty at each step, so it must be very sure of short members to accept long ones."""
    starts_small: ClassVar[bool] = False
    """Its default size is the least that can count, which is too little for a language that is not known."""
    thrives_on_decay: ClassVar[bool] = False
    """Weight decay wears it down to what the training strings need, rather than just weakening it."""


class LearnerTraits:
    compiled: ClassVar[bool] = False
    """`advance` spends its time in a kernel. Its islands then run side by side, and its arrays must keep their
    shapes. Otherwise islands take turns on one thread, and `lesson.loss` uses the others."""
    polishes: ClassVar[bool] = False
    """It improves even weights that pass, so that initial ones pass no stage before it has had a turn."""
    descends: ClassVar[bool] = False
    """It follows the gradient in small steps, and has the options `rate` and `decay`."""
    reads_whole_sample: ClassVar[bool] = False
    """It reads every string for each network that it tries, so it wants few strings and few weights."""
    searches_gains: ClassVar[bool] = False
    """It searches a gain for each unit too, and does best from units that are nearly linear."""
    searches_integers: ClassVar[bool] = False
    """It moves weights by whole numbers."""
    adds_units: ClassVar[bool] = False
    """It grows the network, whose size is then only a limit."""
    takes_any_loss: ClassVar[bool] = True
    """False if it follows an error that is built into it, and so would ignore a plugin's loss."""
    takes_penalties: ClassVar[bool] = True
    """False if it would ignore a loss's penalties on the weights."""


class LossTraits:
    insists: ClassVar[bool] = False
    """It drives outputs on towards 0 and 1, so a task may ask that they come very near."""


class PresentationTraits:
    classifies: ClassVar[bool] = False
    """One output accepts or rejects a whole string."""
    predicts: ClassVar[bool] = False
    """After each symbol, the outputs above `decision_threshold` say what may come next."""
    translates: ClassVar[bool] = False
    """Each output stands for an answer, to a symbol or to a whole string, and the highest is given."""
    is_counting: ClassVar[bool] = False
    """Only those next symbols are scored that follow from counting the earlier ones."""
    is_stream: ClassVar[bool] = False
    """Strings lie end to end with nothing between them, so none can be judged on its own."""
    opens_with_marker: ClassVar[bool] = False
    """The input after the alphabet's is read before each string."""
    gives_stack_orders: ClassVar[bool] = False
    """The inputs say when to push and when to pop."""

    @abstractmethod
    def ports(self, symbols: int) -> tuple[int, int]:
        """How many inputs and outputs a network needs, for an alphabet of this size."""

    @property
    def reads_symbols(self) -> bool:
        """Whether the leading inputs, and a predictor's outputs, stand for the alphabet."""
        return self.classifies or self.predicts or self.is_counting or self.translates

    @property
    def closes_with_marker(self) -> bool:
        """Whether the input after the alphabet's is read after each string."""
        return False

    @property
    def starts_afresh(self) -> bool:
        """Whether, in training, each string starts from the initial state."""
        return not self.is_stream

    @property
    def decision_threshold(self) -> float:
        """An output above this says yes."""
        return 0.5

    @property
    def least_target_output(self) -> float:
        """How high a target's output must be for its step to count as learned."""
        return self.decision_threshold
