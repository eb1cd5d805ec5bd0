"""Frames to scores and maps to events, as plain generators for the window and the command line alike."""
