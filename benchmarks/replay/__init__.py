"""Replays studies by resampling a real table of ratings."""
