"""Learning from clauses that a person has checked, and how far the figures are from that person's."""
