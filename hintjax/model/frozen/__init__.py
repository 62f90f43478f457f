"""The modules that work on frozen encoders."""
