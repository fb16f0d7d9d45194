"""The pipeline's stages. DVC runs each as `python -m stages.NAME`, so this file runs first."""

import sys
from pathlib import Path

# `leadline upgrade` reads and updates this.
PIPELINE_VERSION = 2

# A queued experiment is a copy of the workspace, and must run the copy's library, not the live one.
sys.path.insert(0, str(Path(__file__).parent.parent / "src"))

try:
    import leadline.pipeline  # noqa: F401
except ModuleNotFoundError:
    sys.exit(
        f"Error: {sys.executable} has no leadline, or one too old for this workspace. Activate "
        "leadline's environment, or install it: pip install -r requirements.txt"
    )
