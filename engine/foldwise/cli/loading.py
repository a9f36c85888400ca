"""Loading the libraries is most of a small command, so a command loads no more than it must."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec

# SciPy copies all of NumPy's names, which would load NumPy's Fortran compiler and its test tools.
NEVER_USED = ("f2py", "testing")


@contextmanager
def quick_imports() -> Iterator[None]:
    """Does nothing inside a program that has loaded NumPy, since the process is then not ours to set up."""
    if "numpy" in sys.modules:
        yield
        return
    # Each fit gets one BLAS thread anyway. The others would only be started, and spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # imports leave no garbage
    atexit.register(gc.freeze)  # and at the end, none is worth searching for
    try:
        for name in NEVER_USED:
            _postpone(name)
        yield
    finally:
        gc.freeze()
        gc.enable()


def _postpone(part: str) -> None:
    """That part of NumPy loads when it is first used, and not when it is first named."""
    import numpy

    if (spec := find_spec(f"numpy.{part}")) and spec.loader:  # an installer may have left it out
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(numpy, part, module)
