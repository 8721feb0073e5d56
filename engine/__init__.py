"""Retrieval and the models that write slides. Start at `engine.systems`."""
