"""What turns text into vectors: the hub, checkpoints, frozen encoders and word vectors."""
