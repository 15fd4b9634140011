import numpy as np
import pytest
from scipy.stats import binomtest

import evogi
from evogi.registry import Registry
from evogi.sweeps.grid import Grid
from evogi.sweeps.rates import Rate
from evogi.sweeps.words import varied_words


@pytest.fixture
def grid(mischief):
    registry = Registry([mischief])
    return lambda given, recipe=None: Grid.of(recipe or {}, given, registry)


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("seed=1..3", [1, 2, 3]),
        ("seed=1..2,7,9..9", [1, 2, "7", 9]),
        ("learner=anneal, juggle", ["anneal", "juggle"]),
        ('task.note="a,b",01,no', ["a,b", "01", "no"]),
        ('task.note=\'a,"b\',"say ""c""",\'\'', ['a,"b', 'say "c"', ""]),
        ("task.note=0..1,it's", ["0..1", "it's"]),
        ("task.lengths=3,4", ["3", "4"]),
    ],
)
def test_words_list_the_values_of_a_key(grid, word, values):
    assert list(grid(varied_words([word])).axes.values()) == [values]


@pytest.mark.parametrize(
    ("text", "value"), [('"a,b"', "a,b"), ("0..1", "0..1"), ("../x", "../x"), (" ", " "), ('"', '"')]
)
def test_a_single_value_is_fixed(grid, text, value):
    assert grid(varied_words([f"task.note={text}"])).fixed == {"task.note": value}


def test_the_seed_changes_fastest_and_runs_are_taken_a_seed_at_a_time(grid):
    made = grid({"seed": np.arange(2), "model": {"hidden": (2, 3)}, "learner": ["anneal", "juggle"]})
    assert [tuple(made.point(index).values()) for index in range(3)] == [
        (2, "anneal", 0),
        (2, "anneal", 1),
        (2, "juggle", 0),
    ]
    assert list(made.by_seed()) == [0, 2, 4, 6, 1, 3, 5, 7]


def test_an_option_that_takes_a_list_is_varied_by_a_list_of_lists(grid):
    assert grid({"task.lengths": [1, 2]}).axes == {}
    assert grid({"task.lengths": [[1, 2], [3]]}).axes == {"task.lengths": [[1, 2], [3]]}


def test_a_list_of_tables_gives_each_plugin_its_own_options(grid):
    made = grid({"learner": [{"name": "anneal", "temperature": 1}, "juggle"], "learner.islands": 2})
    assert made.options(0)["learner"] == {"name": "anneal", "temperature": 1, "islands": 2}
    assert made.options(1)["learner"] == {"name": "juggle", "islands": 2}


def test_given_options_override_a_recipe_as_they_do_for_one_run(grid):
    recipe = {"learner": {"name": "anneal", "islands": 1}, "budget": {"steps": [10, 20], "seconds": 5}, "seed": "1..9"}
    assert grid({"seed": 4}, recipe).options(1)["budget"] == {"steps": 20, "seconds": 5}
    made = grid({"learner": ["anneal", "juggle"], "budget.seconds": 1, "seed": 4}, recipe)
    assert list(map(made.options, range(len(made)))) == [
        {"learner": {"name": "anneal", "islands": 1}, "budget": {"seconds": 1}, "seed": 4},
        {"learner": {"name": "juggle"}, "budget": {"seconds": 1}, "seed": 4},
    ]
    assert grid({"learner": "juggle"}, {"learner": {"name": "anneal", "temperature": [1, 2]}}).axes == {}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("seed=5..1", "Did you mean 1..5?"),
        ("seed=1,", "value 2 is empty"),
        ("seed=1..3,2", "the value 2 more than once"),
        ("seed=1,-1", "seed=-1"),
        ("seed=1..9999999999999999999", "limit of 1,000,000"),
        ("seed=1..2000 model.hidden=1..1000", "2,000,000 runs"),
        ("learner.gain=0.1..0.5", "two whole numbers"),
        ("learner=anneal,jugle", "Did you mean 'juggle'?"),
        ("learner=anneal,hillclimb learner.temperature=1", "(In the runs with learner=hillclimb.)"),
        ("learner.min_scale=0.01,0.1 learner.max_scale=0.2,0.05", "learner.min_scale=0.1 learner.max_scale=0.05"),
        ("workers=0", "workers=0"),
        ("workers=1,2", "workers takes one value"),
        ("init=nowhere", "nowhere"),
        ("cluster=nonsense", "tcp://HOST:PORT"),
        ("no-such-recipe", "recipe"),
        ("task=regex task.pattern=a{1,2}b", "a comma stands inside brackets"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(cli, tmp_path, words, message):
    status, _, error = cli("sweep", *words.split())
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert message in error


def test_a_plugin_object_is_refused_with_the_reason(tmp_path):
    with pytest.raises(evogi.InputError, match="other processes"):
        evogi.sweep(plugins=[object()], out=tmp_path)


@pytest.mark.parametrize(("solved", "runs"), [(0, 1), (0, 20), (7, 20), (20, 20), (999, 1000)])
def test_intervals_are_clopper_and_pearsons(solved, runs):
    assert Rate({}, runs, solved, 0, None, None, {}).interval == pytest.approx(binomtest(solved, runs).proportion_ci())
