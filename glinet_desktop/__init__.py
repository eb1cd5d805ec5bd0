"""GLI-Net Desktop: review endoscopy with GLI-Net, on your own computer."""

__version__ = "0.1.0"
APP_NAME = "GLI-Net Desktop"
