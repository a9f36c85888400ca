"""What both frozen programs start with. The program's own name says which of them it is."""

import multiprocessing
import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

if __name__ == "__main__":
    multiprocessing.freeze_support()
    program = Path(sys.executable).resolve().stem
    # numba dates its cache by the running program, so two programs sharing one would keep wiping it.
    kernels = user_cache_path("Foldwise", appauthor=False) / "kernels" / program
    os.environ["NUMBA_CACHE_DIR"] = str(kernels)

    if program == "foldwise-cli":
        from foldwise import cli

        sys.exit(cli.main())

    # A word processor opened from the window must load the system's libraries, not the bundle's.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

    from foldwise_gui import app

    sys.exit(app.main())
