"""What a table's columns mean: which has the text, the label and the id, and how labels and ratings are read."""
