"""How the kernel's functions are compiled.

Numba optimises and emits each function together with all that it calls, so code is compiled once for every level
above it. Keeping that code small, with no unrolled loops and no inlining unless asked for, keeps the compile short.
"""

from typing import Any

from numba import njit
from numba.core import compiler, compiler_machinery, lowering, typed_passes
from numba.extending import register_jitable


class _SmallLower(lowering.Lower):
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.function.attributes.add("optsize")
        if "alwaysinline" not in self.function.attributes:
            self.function.attributes.add("noinline")


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _SmallLowering(typed_passes.NativeLowering):
    _name = "selector_small_lowering"
    lowering_class = _SmallLower


class _SmallCompiler(compiler.CompilerBase):
    def define_pipelines(self) -> list:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_SmallLowering if step is typed_passes.NativeLowering else step, purpose)
            for step, purpose in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


# No reference counts, since nothing here allocates; no fast-math flag that would ignore NaN or reorder sums.
OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
compiled = register_jitable(pipeline_class=_SmallCompiler, forceinline=False, **OPTIONS)
inlined = register_jitable(forceinline=True, **OPTIONS)
merged = njit(inline="always", **OPTIONS)  # Into its only caller, which saves a level.
