"""Training the retriever and the systems. Start at `engine.training.run`."""
