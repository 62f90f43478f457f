"""What a prediction rests on: one document by words, sentences and topics, and a corpus by topics."""
