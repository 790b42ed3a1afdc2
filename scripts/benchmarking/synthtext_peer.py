"""Load a gt.mat with SciPy alone. With --count, also print what a conversion of it must hold.

python scripts/benchmarking/synthtext_peer.py GT.MAT [--count]
"""

import json
import sys

from scipy.io import loadmat

variables = loadmat(sys.argv[1])
if "--count" in sys.argv:
    boxes = [*variables["wordBB"].flat, *variables["charBB"].flat]
    counts = {
        "pictures": variables["imnames"].size,
        "regions": sum(cell.size for cell in boxes) // 8,
        "sum_of_x": sum(float(cell[0].sum(dtype=float)) for cell in boxes),
    }
    print(json.dumps(counts))
