"""A budget that is counted, not timed, so that a search repeats exactly."""

from dataclasses import dataclass


@dataclass
class Work:
    """Searches add to `spent` and stop soon after it reaches `limit`. A unit is about one transition of a DFA."""

    limit: int
    spent: int = 0

    @property
    def left(self) -> int:
        """What remains, as an integer that a kernel can take."""
        return int(min(max(self.limit - self.spent, 0), 2**62))
