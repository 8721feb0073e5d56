"""Running `d2s-eval` as a user does."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.services import free_port, wait_until

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
SUMMARIES = ROOT / "fixtures" / "summaries.csv"


class Installation:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.environment = (
            os.environ | {"D2S_DATA_DIR": str(folder / "data"), "DATABASE_URL": ""} | environment
        )
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for running in self.started:
            running.stop()

    def run(self, *arguments, check=True):
        command = [*COMMAND, *map(str, arguments)]
        result = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def start(self, *arguments):
        self.started.append(Running(self, arguments, self.folder / f"log-{len(self.started)}.txt"))
        return self.started[-1]

    def serve(self, command="serve", *arguments, port=None, seconds=60):
        """Start `serve` or `demo`, and wait until it answers."""
        port = port or free_port()
        running = self.start(command, "--port", port, *arguments)
        running.port, running.url = port, f"http://127.0.0.1:{port}"
        running.expect("Ctrl-C", seconds)
        return running


class Running:
    def __init__(self, installation, arguments, log):
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)],
                env=installation.environment,
                cwd=installation.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    def expect(self, pattern, seconds=60):
        def found():
            has_ended = self.process.poll() is not None
            match = re.search(pattern, self.log.read_text())
            assert match or not has_ended, self.log.read_text()
            return match

        return wait_until(found, seconds)

    def link(self, label):
        return self.expect(rf"{label}.*: (http\S+)")[1]

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)
