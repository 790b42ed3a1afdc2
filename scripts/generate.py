"""Write schemas/ and the generated parts of docs/ from the code. A test fails when they are stale.

python scripts/generate.py
"""

from generating.files import generated

if __name__ == "__main__":
    for path, content in generated():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
