"""GLI-Net: a Swin classifier for endoscopy with a lesion attention map.

Importing the package does not import torch; `network`, `predictor` and `training` do.
"""

import os

# Idle OpenMP threads would spin on the cores that decoding and playback need. torch reads this when it is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# The hub reads these when it is first imported, which timm does.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # plain HTTPS reports progress evenly, and can be cancelled
