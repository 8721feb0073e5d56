"""Training the retriever and the systems. Start at `d2s_eval.engine.training.run`."""
