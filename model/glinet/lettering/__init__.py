"""Finding text that is burned into a picture, without reading it.

Rules about strokes and rows miss short words and faint ones, and take reflections for text. A very
small network, trained on generated text over real mucosa, does neither. It is no part of GLI-Net.
"""
