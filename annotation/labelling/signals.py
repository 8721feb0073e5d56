"""What the filter, which lives above this app, may want to know. Each is sent with `plan`."""

from django.dispatch import Signal

evidence_found = Signal()
labels_added = Signal()
