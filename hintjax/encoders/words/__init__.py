"""Tables of word vectors: from a file, from the hub, or learned from the text."""
