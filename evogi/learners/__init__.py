"""What a learner supplies, and what it may see."""

from evogi.learners.ask_tell import AskTell
from evogi.learners.base import Learner, State, Turn
from evogi.learners.lesson import Lesson

__all__ = ["AskTell", "Learner", "Lesson", "State", "Turn"]
