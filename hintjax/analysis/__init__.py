"""What the texts say: mentions, topics, figures and changes. It takes arrays and functions, and imports no JAX."""
