"""Records agent sessions and analyses them. Holds no terminal code."""

__version__ = "0.2.0"
