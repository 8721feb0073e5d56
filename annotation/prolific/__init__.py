"""Recruiting and paying through Prolific's API, for every type of study."""
