"""Predict with the models in this folder: python predict.py FILE -o OUT"""

import sys
from pathlib import Path

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Error: this needs Python 3.11 or newer.")
    folder = Path(__file__).absolute().parent
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True

    from leadline.project.export.command import main

    main(folder)
