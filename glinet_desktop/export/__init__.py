"""Studies and analyses as files for other people and programs."""
