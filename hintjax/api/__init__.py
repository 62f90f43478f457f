"""The stages, which both the command line and the estimators call: read, fit, analyse, edit, audit, save."""
