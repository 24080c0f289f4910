"""Speaker verification under noise and channel mismatch."""

__version__ = "0.1.0"
