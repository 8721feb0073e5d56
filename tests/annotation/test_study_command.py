"""`d2s-eval study`, run in this process."""

from annotation.models import Study
from annotation.rating.models import Slot
from tests.analysis.reading import command, csv_rows
from tests.annotation.visitors import join_by
from tests.building import make_study


def write_outputs(folder, systems):
    rows = [
        f"i{item},s{system:02},Text {item}-{system}.,0.5" for item in range(10) for system in range(systems)
    ]
    (file := folder / "outputs.csv").write_text("\n".join(["item,system,text,latency", *rows]))
    return file


def test_a_file_of_thirty_systems_gives_a_study_of_all_in_subsets(workspace, tmp_path, capsys):
    printed = command(capsys, "create", "many", "--outputs", write_outputs(tmp_path, 30)).out
    assert "latency" in printed  # The column that was left out.
    assert "Created the draft many, with 30 systems, 4 in each round." in printed

    command(capsys, "open", "many")
    assert Study.objects.get().design.systems_per_round == 4
    assert Slot.objects.values("output__version").order_by().distinct().count() == 30


def test_systems_beyond_what_a_study_can_hold_are_named(workspace, tmp_path, capsys):
    printed = command(capsys, "create", "many", "--outputs", write_outputs(tmp_path, 32)).out
    (line,) = [line for line in printed.splitlines() if "leaves out" in line]
    assert ("s30" in line, "s31" in line) == (True, True)


def test_links_lists_each_personal_link_with_its_rater(workspace, capsys):
    study = make_study(workspace, recruitment="personal")
    invited = command(capsys, "invite", "trial", "Ada, Countess", "=Bo").out.splitlines()
    join_by(study.links.get(label="=Bo"))
    first, second = (line.split("\t")[1] for line in invited)
    assert csv_rows(command(capsys, "links", "trial").out.encode()) == [
        {"participant": "Ada, Countess", "url": first, "rater": "", "outcome": ""},
        {"participant": "'=Bo", "url": second, "rater": "r001", "outcome": "active"},
    ]
