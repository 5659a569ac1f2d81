import os
import sys

# These pin numpy's BLAS to an older processor, and it reads them when it is imported.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)
os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # Or PyTorch's profiler announces each start and stop.

from benchmarks.command import main  # noqa: E402

sys.exit(main())
