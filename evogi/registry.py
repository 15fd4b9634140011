"""Finding plugins, and keeping a broken one from taking down the rest."""

import functools
import hashlib
import importlib.metadata
import inspect
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from evogi import hookspecs, wording
from evogi.adoption import as_it_stands, free_name, remembered
from evogi.errors import EvogiError, InputError, suggestion
from evogi.extractors import Extractor
from evogi.inference import Inference
from evogi.learners import Learner
from evogi.learners.losses import Loss
from evogi.machines import Machine
from evogi.methods import Method
from evogi.models import Model
from evogi.options import Plugin
from evogi.provers import Prover
from evogi.tasks import Task

KINDS: tuple[type[Plugin], ...] = (Task, Model, Learner, Loss, Extractor, Inference)
"""The parts of a run, which have options."""
WORDS: dict[Any, str] = {**{kind: kind.kind for kind in KINDS}, Method: "method", Machine: "machine", Prover: "prover"}
"""All that plugins can add, each through the hook of this word."""

_CORE = "evogi.builtin"

Kind = TypeVar("Kind")

logger = logging.getLogger(__name__)


class Registry:
    """The installed plugins, and `extra` ones: paths of Python files, modules or objects with hooks, or classes.

    Our own are asked for a kind only when it is wanted, since importing them all takes longer than many a command.
    """

    def __init__(self, extra: Iterable[object] = ()) -> None:
        self._manager = pluggy.PluginManager("evogi")
        self._manager.add_hookspecs(hookspecs)
        self._classes: dict[type, dict[str, Any]] = {kind: {} for kind in WORDS}
        self.origins: dict[type, str] = {}
        """The plugin that each class came from."""
        self._adopted: dict[type, type] = {}
        """For each class that was passed by itself, the one that stands for it."""
        self._recalled: set[type] = set()
        self._waiting: dict[type, list[tuple[Any, str]]] = {kind: [] for kind in WORDS}
        """Classes that are offered and not yet entered, each with its origin."""
        self._complete: set[type] = set()
        self._broken: set[str] = set()
        self._entering = threading.RLock()
        for point in _entry_points()[1]:
            self._add(point.value, point.load, at_once=False)
        for plugin in [extra] if isinstance(extra, str | os.PathLike) else extra:
            if is_part(plugin):
                member = plugin if isinstance(plugin, type) else type(plugin)
                self._adopt(_kind_of(member), member)
            elif not isinstance(plugin, str | os.PathLike):
                self.attach(plugin)
            elif (path := Path(plugin)).is_file():
                self._add(str(path), functools.partial(_import_file, path.resolve(), path.read_bytes()))
            else:
                raise InputError(f"The plugin file {path} does not exist.")

    def attach(self, plugin: object) -> None:
        """Register a module or an object with hooks."""
        self._add(getattr(plugin, "__name__", type(plugin).__name__), lambda: plugin)

    def all(self, kind: type[Kind]) -> dict[str, type[Kind]]:
        with self._entering:
            if kind not in self._complete:  # Ours come first, so that a stranger cannot take over a built-in name.
                offers = ((self._unless_broken(hook, origin), origin) for hook, origin in self._ours(kind))
                self._waiting[kind][:0] = [(member, origin) for members, origin in offers for member in members]
                self._complete.add(kind)
            while self._waiting[kind]:
                self._enter(kind, *self._waiting[kind].pop(0))
        return self._classes[kind]

    def get(self, kind: type[Kind], name: object) -> type[Kind]:
        """The class of this name. A class that is given in place of a name is taken in."""
        if isinstance(name, type):
            return self._adopt(kind, name)
        if inspect.isroutine(name):
            raise InputError(f"A function is no {WORDS[kind]}. Pass a subclass of evogi.{kind.__name__}, or a name.")
        if found := self._built_in(kind, str(name).lower()):
            return found
        known: dict[str, type[Kind]] = self.all(kind)
        if str(name).lower() in known:
            return known[str(name).lower()]
        word, hint = WORDS[kind], suggestion(str(name), known)
        raise InputError(
            f"Unknown {word} {name!r}. {hint} A plugin's {word} needs --plugin FILE or installing. "
            "In Python, plugins=[...] also takes its class."
        )

    @property
    def adopted(self) -> list[type]:
        """The classes that came with no plugin."""
        return [member for member in self._adopted.values() if member in self.origins]

    def recall(self, folder: Path) -> None:
        """Take in those with which this process made a folder. They give way to any other of the same name."""
        for member in remembered(folder):
            if _name(kind := _kind_of(member), member) not in self.all(kind):
                self._recalled.add(self._adopt(kind, member))

    def _adopt(self, kind: type, member: type) -> Any:
        if not issubclass(member, kind):
            raise InputError(f"{member.__name__} is no {WORDS[kind]}: it is not a subclass of evogi.{kind.__name__}.")
        known: dict[str, Any] = self.all(kind)
        if member in self.origins or member in self._adopted:
            return self._adopted.get(member, member)
        if _name_attribute(kind) not in vars(member) and not inspect.isabstract(member):
            taken = [name for name, other in known.items() if other not in self._adopted.values()]
            setattr(member, _name_attribute(kind), free_name(member, taken))
        if known.get(_name(kind, member)) in self._recalled:
            del self.origins[known.pop(_name(kind, member))]
        if fault := self._fault(kind, member):
            raise InputError(f"The {WORDS[kind]} {_label(kind, member)} cannot be used: {fault}.")
        known[_name(kind, member)] = self._adopted[member] = fixed = as_it_stands(member)
        self.origins[fixed] = f"the class {member.__name__}"
        return fixed

    def tell(self, hook: str, **arguments: Any) -> None:
        """Call a hook that watches a run. A watcher that fails is dropped, and the run goes on."""
        for watcher in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                watcher.function(*(arguments[name] for name in watcher.argnames))
            except EvogiError:
                raise
            except Exception as error:
                self._drop(watcher.plugin_name.partition("#")[0], watcher.plugin, error)

    def _add(self, origin: str, load: Callable[[], object], *, at_once: bool = True) -> None:
        plugin = None
        try:
            plugin = load()
            if self._manager.is_registered(plugin):
                return
            self._manager.register(plugin, f"{origin}#{id(plugin)}")
            self._manager.check_pending()
            if not self._manager.get_hookcallers(plugin):
                raise LookupError("it has no function marked with @evogi.hookimpl")
            offered = [(kind, member) for kind in WORDS for member in self._offered(plugin, kind)]
        except (Exception, SystemExit) as error:
            self._drop(origin, plugin, error)
            return
        for kind, member in offered:
            self._waiting[kind].append((member, origin))
            if at_once or self._fault(kind, member):
                self.all(kind)

    def _ours(self, kind: type) -> Iterator[tuple[Callable[[], list[Any]], str]]:
        """The hooks of the built-in plugins for this kind, each with its origin."""
        for point in _entry_points()[0]:
            if hook := getattr(self._unless_broken(point.load, point.value), f"evogi_{plural(kind)}", None):
                yield hook, point.value

    def _unless_broken(self, call: Callable[[], Any], origin: str) -> Any:
        if origin not in self._broken:
            try:
                return call()
            except Exception as error:
                self._broken.add(origin)
                self._drop(origin, None, error)
        return []

    def _built_in(self, kind: type, name: str) -> Any:
        """A shortcut, which asks only the core and the hooks whose code has a word like `name`. It may miss."""
        if kind in self._complete or any(_name(kind, member) == name for member, _ in self._waiting[kind]):
            return None
        word = re.sub("[-_]", "", name)
        for hook, origin in self._ours(kind):
            if origin == _CORE or word in "".join(hook.__code__.co_names).lower().replace("_", ""):
                for member in self._unless_broken(hook, origin):
                    if _name(kind, member) == name:
                        return member
        return None

    def _enter(self, kind: type, member: Any, origin: str) -> None:
        if fault := self._fault(kind, member):
            logger.warning("Ignoring the %s %s of plugin %s: %s.", WORDS[kind], _label(kind, member), origin, fault)
        else:
            self._classes[kind][_name(kind, member)], self.origins[member] = member, origin

    def _offered(self, plugin: object, kind: type) -> list[Any]:
        hooks = getattr(self._manager.hook, f"evogi_{plural(kind)}").get_hookimpls()
        return [member for hook in hooks if hook.plugin is plugin for member in hook.function()]

    def _fault(self, kind: type, member: Any) -> str | None:
        if not (isinstance(member, type) and issubclass(member, kind)):
            return f"it is not a subclass of evogi.{kind.__name__}"
        if inspect.isabstract(member):
            return f"it lacks {', '.join(sorted(vars(member)['__abstractmethods__']))}"
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", _name(kind, member)):
            return f"it needs a `{_name_attribute(kind)}` of lower-case letters, digits, - and _"
        if (taken := self._classes[kind].get(_name(kind, member))) and not vars(taken).get("gives_way"):
            return None if taken is member else f"{self.origins[taken]} already has that name"
        return None

    def _drop(self, origin: str, plugin: object, error: BaseException) -> None:
        logger.warning("Ignoring the broken plugin %s: %s: %s", origin, type(error).__name__, error)
        if plugin is not None and self._manager.is_registered(plugin):
            self._manager.unregister(plugin)


def plural(kind: type) -> str:
    return wording.plural(WORDS[kind])


def is_part(value: object) -> bool:
    """Whether it is a task, a model or the like, as a class or an instance."""
    return issubclass(value if isinstance(value, type) else type(value), tuple(WORDS))


def _kind_of(member: type) -> type:
    return next(kind for kind in WORDS if issubclass(member, kind))


def _name_attribute(kind: type) -> str:
    return "kind" if kind is Machine else "name"


def _name(kind: type, member: Any) -> str:
    return str(getattr(member, _name_attribute(kind), ""))


def _label(kind: type, member: Any) -> str:
    return repr(_name(kind, member) or getattr(member, "__name__", member))


@functools.cache
def _entry_points() -> tuple[list[importlib.metadata.EntryPoint], list[importlib.metadata.EntryPoint]]:
    """Ours, which offer classes and watch no run; and strangers'."""
    points = sorted(importlib.metadata.entry_points(group="evogi"), key=lambda point: point.value)
    ours = {dist for dist in {point.dist for point in points} if dist and dist.name == "evogi"}
    return [point for point in points if point.dist in ours], [point for point in points if point.dist not in ours]


@functools.cache
def _import_file(path: Path, source: bytes) -> ModuleType:
    """Run `source` itself: Python's bytecode cache can miss an edit made within the second."""
    module = ModuleType(f"evogi_plugin_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    exec(compile(source, path, "exec"), vars(module))
    return module
