"""Every recipe runs, briefly, with the options that it states."""

import tomllib
from pathlib import Path

import pytest

import evogi
from evogi.engine.config import resolve
from evogi.registry import Registry
from evogi.sweeps.grid import Grid
from evogi.tables import nest
from evogi_tasks.regular import Tomita
from evogi_tasks.strings import all_strings

RECIPES = sorted((Path(__file__).parents[1] / "runs" / "recipes").glob("*.toml"))
REGISTRY = Registry()
STEPS = 20_000
each_recipe = pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.stem)


def settings(recipe, folder):
    """The options of each run that a recipe stands for, on its first seed. One that asks for strings is given some."""
    table, given = tomllib.loads(recipe.read_text(encoding="utf-8")), {"budget": {"steps": STEPS}}
    if isinstance(table["task"], dict) and table["task"].get("path") == "":
        language = Tomita(grammar=table["task"]["grammar"]).target(0)
        strings = map("".join, all_strings("01", range(1, 5)))
        (folder / "strings.csv").write_text("".join(f"{s},{int(language.accepts(s))}\n" for s in strings))
        given["task"] = {"path": str(folder / "strings.csv")}
    grid = Grid.of(table, given, REGISTRY)
    return [grid.options(index) for index in range(0, len(grid), grid.seeds)]


def lost(stated, used):
    """The stated options that were not used."""
    if not isinstance(stated, dict):
        return [] if str(stated) == str(used) or stated == used else [(stated, used)]
    return [(key, *pair) for key, value in stated.items() for pair in lost(value, used.get(key))]


def test_the_recipes_are_those_that_users_are_offered(cli):
    listed = cli("list", "recipes").out.split()
    assert RECIPES and [recipe.stem for recipe in RECIPES if recipe.stem not in listed] == []


@each_recipe
def test_a_recipe_gets_the_options_that_it_states(recipe, tmp_path):
    runs = settings(recipe, tmp_path)
    for options in (runs[0], runs[-1]):
        assert lost(options, nest(resolve(options, REGISTRY).table())) == []


@pytest.mark.slow
@each_recipe
def test_a_recipe_runs(recipe, tmp_path):
    """Of a grid, the first setting and the last."""
    runs = settings(recipe, tmp_path)
    for index in {0, len(runs) - 1}:
        result = evogi.run(**runs[index], out=tmp_path / str(index))
        assert result.steps >= STEPS if result.stop == "steps" else result.stop in ("solved", "stalled")
        assert result.steps > 0 and result.metrics
        assert evogi.load(result.folder).metrics() == pytest.approx(result.metrics)
