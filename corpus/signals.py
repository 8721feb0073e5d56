"""What this app must ask of those above it."""

from django.dispatch import Signal

# Sent with `paper`, before it is replaced. A receiver that knows its items by id alone returns its own name.
finding_users = Signal()
