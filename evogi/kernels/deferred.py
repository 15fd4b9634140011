"""Numba's extension interface, put off until something is compiled.

Importing Numba takes longer than most commands do. So a module that defines kernels takes these names in place of
Numba's own, and must not touch `ir`, `types` or `cgutils` while it is imported.
"""

import functools
import importlib
import importlib.util
import sys
import threading
from collections import deque
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class LazyModule:
    """A module that is imported when an attribute is first read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_") or attribute == "py_func":  # What walks over a function's globals look for.
            raise AttributeError(attribute)
        return getattr(importlib.import_module(self._name), attribute)

    def __repr__(self) -> str:
        return f"<lazy module {self._name}>"


if TYPE_CHECKING:
    from llvmlite import ir as ir
    from numba import types as types
    from numba.core import cgutils as cgutils

    lane_type: Any
    view_type: Any
else:
    ir, types, cgutils = map(LazyModule, ("llvmlite.ir", "numba.core.types", "numba.core.cgutils"))
    lane_type, view_type = map(LazyModule, ("evogi.kernels.lane_type", "evogi.kernels.view_type"))


class _ImportWatcher:
    """Calls back once Numba has been imported, by evogi or by anyone else."""

    def __init__(self) -> None:
        self.callbacks: list[Callable[[], object]] = []
        self._finding = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "numba" or self._finding:
            return None
        self._finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_call_back(module: ModuleType) -> None:
                execute(module)
                while self.callbacks:
                    self.callbacks.pop(0)()

            spec.loader.exec_module = execute_and_call_back  # type: ignore[method-assign]
        return spec


_watcher = _ImportWatcher()
sys.meta_path.insert(0, _watcher)


def on_compiler_lock(taking: Callable[[], object], releasing: Callable[[], object] = lambda: None) -> None:
    """Have these called around whatever Numba compiles or loads. This does not import it."""

    def listen() -> None:
        from numba.core import event

        class Listener(event.Listener):
            def on_start(self, _: Any) -> None:
                taking()

            def on_end(self, _: Any) -> None:
                releasing()

        event.register("numba:compiler_lock", Listener())

    if "numba" in sys.modules:
        listen()
    else:
        _watcher.callbacks.append(listen)


_pending: deque[Callable[[], object]] = deque()
_registering = threading.RLock()


def before_compiling(register: Callable[[], object]) -> None:
    """Call `register` before Numba next compiles anything, be that a kernel or a user's own function."""
    _pending.append(register)


def _register_pending() -> None:
    with _registering:
        while _pending:
            _pending.popleft()()


on_compiler_lock(_register_pending)


def overload(function: Callable[..., Any], **options: Any) -> Callable[[Function], Function]:
    """As `numba.extending.overload`."""

    def register(choose: Function) -> None:
        from numba import extending

        from evogi.kernels.linking import LinkOnly

        jit_options = options.get("jit_options", {}) | {"pipeline_class": LinkOnly}
        extending.overload(function, **options | {"jit_options": jit_options})(choose)

    def decorate(choose: Function) -> Function:
        before_compiling(lambda: register(choose))
        return choose

    return decorate


class _Intrinsic:
    def __init__(self, definition: Callable[..., Any]) -> None:
        functools.update_wrapper(self, definition)
        self._defn = definition
        before_compiling(self._register)

    def _register(self) -> None:
        from numba.core.typing.templates import infer, infer_global, make_intrinsic_template

        template = make_intrinsic_template(self, self._defn, self._defn.__name__, kwargs={})
        infer(template)
        infer_global(self, types.Function(template))

    def __call__(self, *_: Any) -> Any:
        raise NotImplementedError(f"{self._defn.__name__} can be called only from compiled code.")

    def __deepcopy__(self, _: Any) -> "_Intrinsic":
        return self  # Numba copies the statements that name it.

    def __reduce__(self) -> tuple[Any, ...]:
        return intrinsic, (self._defn,)


def intrinsic(definition: Callable[..., Any]) -> Any:
    """As `numba.extending.intrinsic`."""
    return _Intrinsic(definition)
