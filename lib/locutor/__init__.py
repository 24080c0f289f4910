"""Speaker verification under noise and channel mismatch."""
