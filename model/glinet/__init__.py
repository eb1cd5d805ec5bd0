"""GLI-Net: a Swin classifier for endoscopy with a lesion attention map.

Importing the package does not import torch; `network`, `predictor` and `training` do.
"""

import os

# The hub reads these when it is first imported, which timm does.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # plain HTTPS reports progress evenly, and can be cancelled
