"""GLI-Net Desktop: review endoscopy with GLI-Net, on your own computer."""

__version__ = "1.0.0"
APP_NAME = "GLI-Net Desktop"
