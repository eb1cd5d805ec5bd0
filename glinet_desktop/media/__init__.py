"""Paths to sources to frames. The viewer, the model and the exports all read through `open_source`."""
