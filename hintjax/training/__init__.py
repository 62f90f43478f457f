"""From encoded documents to trained weights: initial values, the step and the loop."""
