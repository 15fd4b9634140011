"""A compiler for functions that are only ever linked into others. Importing this imports Numba.

Numba turns every function into machine code, though a caller takes its LLVM code and makes machine code anew.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, compiler


class _Library(codegen.JITCodeLibrary):
    def _finalize_final_module(self) -> None:
        variables = list(self._final_module.global_variables)
        if any(each.name.startswith(codegen.RuntimeLinker.PREFIX) for each in variables):
            return super()._finalize_final_module()  # Functions that call each other in a circle do so by address.
        self._finalize_dynamic_globals()
        # Numba is about to store the address of the function's environment, so that variable must exist.
        shared = (each.name for each in variables if each.linkage == llvm.Linkage.common)
        self._codegen._add_module(llvm.parse_assembly("\n".join(f'@"{n}" = common global ptr null' for n in shared)))
        self._codegen._engine.finalize_object()
        self._finalized = True


class LinkOnly(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
