"""One module for each long table of answers: how it is checked, and how one of its questions is summarised."""
