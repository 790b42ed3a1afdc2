"""Write schemas/, the manual's reference and the outputs of its examples. A test fails when they are stale.

python scripts/generate.py [PAGE...]
"""

import sys
from pathlib import Path

from generating.files import PAGES, current, schema_files

if __name__ == "__main__":
    for path, content in schema_files().items():
        path.write_bytes(content.encode())
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        page.write_bytes(current(page).encode())
