"""The deck: PowerPoint slides whose titles are findings, with charts that can be edited."""
