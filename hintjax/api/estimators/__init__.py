"""The Python API, as scikit-learn estimators."""
