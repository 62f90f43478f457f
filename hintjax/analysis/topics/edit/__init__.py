"""The analyst's edits, each of which becomes rules that are laid over the trained topics."""
