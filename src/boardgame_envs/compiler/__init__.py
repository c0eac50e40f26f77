"""Python to machine code. No other folder imports Numba or llvmlite."""
