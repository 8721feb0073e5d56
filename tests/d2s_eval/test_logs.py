import subprocess
import sys

from d2s_eval.identifiers.codes import new_code

# granian sets up its logging first, as it does in each of its processes.
SCRIPT = """
import logging, sys, django, granian.log
granian.log.configure_logging(granian.log.LogLevels.error)
django.setup()
for name in ("_granian", "celery.worker", "django.request", "d2s_eval.jobs"):
    logging.getLogger(name).error("At %s", sys.argv[1], exc_info=ValueError(sys.argv[1].upper()))
"""


def test_no_library_logs_a_code_even_in_a_traceback(installation):
    command = [sys.executable, "-c", SCRIPT, code := new_code()]
    logged = subprocess.run(command, env=installation.environment, capture_output=True, text=True, check=True)
    assert (logged.stdout, code in logged.stderr.lower(), logged.stderr.count("<code>")) == ("", False, 8)
