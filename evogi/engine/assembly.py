"""From a run's options to its search."""

from pathlib import Path

import numpy as np

from evogi.config import Config
from evogi.engine.islands import Islands
from evogi.engine.search import Search
from evogi.errors import InputError
from evogi.queries.box import Box
from evogi.queries.task import BlackBox
from evogi.registry import Registry


def open_search(config: Config, registry: Registry, weights: np.ndarray | None = None) -> Search:
    """`weights` are those of `init=`."""
    if isinstance(config.task, BlackBox):
        raise InputError(
            "A black box is never imported from options. Name it: `evogi infer MODULE:FUNCTION alphabet=...`, "
            "or evogi.infer(function, alphabet=...) in Python."
        )
    if config.inference:
        from evogi.engine.rounds import Rounds

        return Rounds(config, config.inference, registry, weights)
    return Islands(config, registry, weights)


def open_queries(config: Config, registry: Registry, box: Box, folder: Path) -> Search:
    """With the examples and any answers in `folder`."""
    from evogi.engine.query_search import Queries
    from evogi.queries.answers import Answers
    from evogi.queries.examples import read_examples

    return Queries(config, registry, box, Answers(folder, box.task.spelling), read_examples(folder, box.task))
