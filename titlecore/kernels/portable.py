"""Machine code that serves every x86-64 processor with AVX2, so that one image suits a mixed cluster."""

import functools

from llvmlite import binding

LEVEL = "x86-64-v3"
SETTINGS = {"NUMBA_CPU_NAME": LEVEL, "NUMBA_CPU_FEATURES": ""}  # With these, Numba compiles for that level.
_FEATURES = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"


@functools.cache
def runs_here() -> bool:
    if not binding.get_process_triple().startswith("x86_64"):
        return False
    return all(map(binding.get_host_cpu_features().get, _FEATURES.split()))
