"""Researchers, their workspaces, and how they get in."""
