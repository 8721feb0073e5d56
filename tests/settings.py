"""The real settings, kept away from the developer's own data."""

import atexit
import os
import shutil
import sys
import tempfile
from datetime import timedelta

for name in ("DATABASE_URL", "REDIS_URL", "D2S_PUBLIC_URL", "EMAIL_URL", "SECRET_KEY"):
    os.environ.pop(name, None)
# The tests start hundreds of processes. With no bytecode kept, each would compile Django and pandas afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, on a core that another test needs.
# No test may reach Prolific, or hold a real token. Those that need either start a stand-in.
os.environ |= {"D2S_PROLIFIC_TOKEN": "", "D2S_PROLIFIC_URL": "http://127.0.0.1:0"}
os.environ.pop("D2S_PROLIFIC_WORKSPACES", None)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["D2S_DATA_DIR"] = tempfile.mkdtemp(prefix="d2s-eval-tests-")
atexit.register(shutil.rmtree, os.environ["D2S_DATA_DIR"], ignore_errors=True)

from d2s_eval.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow on purpose.
# A job that a test runs itself is inside the test's transaction. A heartbeat would wait 30 s for SQLite's lock.
JOB_LEASE = timedelta(hours=2)
