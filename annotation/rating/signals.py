"""What higher apps can hear of a rating study's places. Each is sent inside the transaction that makes it true."""

from django.dispatch import Signal

# Sent with `study`, `count` (the new places) and `total`, whenever real raters get more places: at the opening, when
# places are added, and for each later stage. The study may be paused or closed at the time.
places_opened = Signal()
# Sent with `study`, when the stopping rule has closed it.
study_stopped = Signal()
# Sent with `batch`, when every place of a stage is finished. It may be sent several times.
stage_finished = Signal()
