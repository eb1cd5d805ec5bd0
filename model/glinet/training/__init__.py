"""From labelled stills to a calibrated model file, and measuring one."""
