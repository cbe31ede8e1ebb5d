"""Proves most games right with NumPy, so that few are left for the step-by-step judges in `judge/`.

Nothing here fails a game. It is imported late, since NumPy takes a tenth of a second to load.
"""

import os

# Or loading NumPy would start a spinning thread on each core, for matrix products that are never used.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
