"""Signals for the filter, which this app may not import. Each is sent with `plan`."""

from django.dispatch import Signal

evidence_found = Signal()
labels_added = Signal()
