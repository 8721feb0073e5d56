"""The Human system: people write the slides, without seeing anyone else's."""
