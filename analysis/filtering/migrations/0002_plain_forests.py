"""Convert saved filters from skops to safetensors.

A skops file is a zip of JSON and .npy arrays. It is read here as just that, with neither skops nor
scikit-learn, since one release of scikit-learn cannot load the trees of another.
"""

import json
import logging
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZipFile

from django.core.files.base import ContentFile
from django.db import migrations

logger = logging.getLogger(__name__)

MAX_BYTES = 200 * 2**20  # Unpacked. A filter of 50,000 lines has a quarter of that at most.


def unpack(node: dict[str, Any], archive: ZipFile) -> Any:
    """Turn a node of the schema into plain data. An object becomes the dictionary of its attributes."""
    import numpy as np

    match node["__loader__"]:
        case "JsonNode":
            return json.loads(node["content"])
        case "NdArrayNode":
            return np.load(BytesIO(archive.read(node["file"])), allow_pickle=False)
        case "ListNode" | "TupleNode":
            return [unpack(each, archive) for each in node["content"]]
        case "DictNode":
            return {key: unpack(each, archive) for key, each in node["content"].items()}
        case "ObjectNode" | "TreeNode":
            return unpack(node["content"], archive)
    return None  # A forest's predictions need no other kind.


def convert(content: bytes) -> bytes:
    """Copy a skops file's arrays into safetensors, unchanged. `d2s_eval.filter.model.load` checks them."""
    import numpy as np
    import safetensors.numpy

    with ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError("it is too large to be a filter")
        state = unpack(json.loads(archive.read("schema.json")), archive)
    forest, rows = state["forest"]["trees"], state["rows"]
    trees = [estimator["tree_"] for estimator in forest["estimators_"]]
    nodes = np.concatenate([tree["nodes"] for tree in trees])
    details = {key: state[key] for key in ("feature_names", "embedder", "seed", "versions")}
    details |= {"feature_set": rows["feature_set"], "papers": rows["papers"].tolist()}
    arrays = {
        "sizes": np.array([len(tree["nodes"]) for tree in trees]),
        "left": nodes["left_child"],
        "right": nodes["right_child"],
        "column": nodes["feature"],
        "threshold": nodes["threshold"],
        "probability": np.concatenate([tree["values"][:, 0] for tree in trees]) @ forest["classes_"],
        "weights": state["forest"]["weights"],
        "features": rows["features"],
        "labels": rows["labels"],
        "details": np.frombuffer(json.dumps(details).encode(), np.uint8),
    }
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def convert_filters(apps: Any, schema_editor: Any) -> None:
    """Convert every saved filter. The old files stay, since a bucket may also serve a database that is not upgraded."""
    versions = apps.get_model("filtering", "FilterVersion").objects.using(schema_editor.connection.alias)
    for version in versions.filter(model__endswith=".skops").only("model"):
        old = version.model
        try:
            with old.open() as file:
                content = file.read()
        except FileNotFoundError:
            logger.warning("The filter %s is missing, so it was not converted.", old.name)
            continue
        try:
            converted = convert(content)
        except Exception as error:  # Damage takes any form, and one bad file must not lock up the database.
            logger.warning("The filter %s is damaged, so it was not converted: %r", old.name, error)
            continue
        name = old.storage.save(
            str(PurePosixPath(old.name).with_suffix(".safetensors")), ContentFile(converted)
        )
        versions.filter(pk=version.pk).update(model=name)


class Migration(migrations.Migration):
    dependencies = [("filtering", "0001_initial"), ("storage", "0001_initial")]

    operations = [migrations.RunPython(convert_filters, migrations.RunPython.noop)]
