"""What a paper needs from a study: its Methods text, its Human Evaluation Datasheet and its pre-registration."""
