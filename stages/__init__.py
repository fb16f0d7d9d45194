"""The pipeline's stages. DVC runs each as `python -m stages.NAME`, so this file runs first."""

import gc
import sys
from pathlib import Path

# A queued experiment is a copy of the workspace, and must run the copy's library, not the live one.
sys.path.insert(0, str(Path(__file__).parent.parent / "src"))

from leadline.core.process import use_one_thread

use_one_thread()
# Imports make many objects and no garbage, so frequent collections would only slow them.
gc.set_threshold(100_000)
