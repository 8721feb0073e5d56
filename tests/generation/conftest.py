import os
from dataclasses import replace

import pytest

from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_talks
from tests.installation import ROOT

DEMO = ROOT / "fixtures" / "demo"
# Every Python process of the installation loads this first, so the command runs unchanged.
SITECUSTOMIZE = """
from tests.tiny_systems import ForGood, use_tiny_systems
use_tiny_systems({!r}, ForGood)
"""


@pytest.fixture
def corpus(workspace, tiny_systems):
    talks = zip(read_sciduet(DEMO), ("train", "val", "test"), strict=True)
    return import_talks(workspace, "demo", [replace(talk, split=split) for talk, split in talks])


@pytest.fixture
def tiny_installation(installation, tiny_folder):
    (installation.folder / "sitecustomize.py").write_text(SITECUSTOMIZE.format(str(tiny_folder)))
    installation.environment["PYTHONPATH"] = os.pathsep.join(map(str, (installation.folder, ROOT)))
    installation.environment["OMP_NUM_THREADS"] = "1"
    return installation
