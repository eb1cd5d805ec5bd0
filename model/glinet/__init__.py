"""GLI-Net: a Swin classifier for endoscopy with a lesion attention map.

Importing the package does not import torch; `network`, `predictor` and `training` do.
"""
