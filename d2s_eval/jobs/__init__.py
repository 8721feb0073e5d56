"""Durable background work. The `Job` row is the truth; a Celery message only carries its id."""
