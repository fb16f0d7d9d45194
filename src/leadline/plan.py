"""Tells a workspace of pipeline version 1 to upgrade: its first stage imports this name."""

from leadline.core.errors import plain_errors
from leadline.pipeline.template import require_current_pipeline

with plain_errors():
    require_current_pipeline()
