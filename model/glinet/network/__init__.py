"""The network of Zhang et al. (2025), one file per module. Equation numbers are the paper's."""
