"""The bits of a factor, for the machine and for the kernel that searches for it."""

import math

from evogi.kernels.compile import inline

MOST_FACTORS, LONGEST, MOST_TIMES = 6, 24, 10
NOVELTY = 2.0
"""The weight that the symbols' code keeps for those not yet used, as in a Chinese restaurant."""


@inline
def shape_bits(length: int, gaps: int, least: int, floating: bool) -> float:
    """All but its symbols. The gaps have Krichevsky and Trofimov's code, so a factor or a subsequence is cheapest."""
    links = length - 1
    gap_nats = math.lgamma(links + 1) + math.log(math.pi) - math.lgamma(gaps + 0.5) - math.lgamma(links - gaps + 0.5)
    kind = 1 + (0.3 if floating else 4.0) + (0.5 if least == 1 else 2 + 0.5 * least)
    return 1 + kind + math.log2(length * (length + 1)) + gap_nats / math.log(2)


@inline
def tier_bits(extra: int, others: int) -> float:
    """For so many symbols that no factor on the tier names, out of all such."""
    choices = math.lgamma(others + 1) - math.lgamma(extra + 1) - math.lgamma(others - extra + 1)
    return math.log2((extra + 1) * (extra + 2)) + choices / math.log(2)
