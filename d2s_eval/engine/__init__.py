"""Retrieval and the models that write slides. Start at `d2s_eval.engine.systems`."""

import os

# By default torch's threads spin while they wait for one another, which makes decoding many times slower as
# soon as another process wants a core. OpenMP reads this once, when torch is first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
