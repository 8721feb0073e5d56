"""Outputs in the layouts that people release them in. All the data is invented."""

import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import File, Release, files_at, files_from
from d2s_eval.readers.outputs import files as gathering

ASKED = ["When is the ferry?", "Where is the pier?", "Who sells tickets?"]


def encoded(name, content):
    if isinstance(content, bytes):
        return content
    if name.endswith(".jsonl"):
        content = "".join(json.dumps(record) + "\n" for record in content)
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, encoded(name, content))
    return packed.getvalue()


def read(files, columns={}, **given):  # noqa: B006
    given = {role: File(name, encoded(name, content)) for role, (name, content) in given.items()}
    sent = [File(name, encoded(name, content)) for name, content in files.items()]
    outputs = Release(files_from(sent), **given).read(columns)
    outputs.checked()
    return outputs


def answer(system, number):
    return f"Answer {number}, by {system}."


def lines(system, count=3):
    return "".join(answer(system, number) + "\n" for number in range(count))


def records(system, make):
    return [make(number, question, answer(system, number)) for number, question in enumerate(ASKED)]


def each_system(path, make):
    return {path.format(system): records(system, make) for system in ("elm", "fir")}


def chat(*texts, speaker="role", content="content", roles=("user", "assistant")):
    return [{speaker: roles[place % 2], content: text} for place, text in enumerate(texts)]


def plain(number, question, text):
    return {"prompt": question, "output": text}


QUESTIONS = "\n".join(ASKED)
SHAREGPT = {"speaker": "from", "content": "value", "roles": ("human", "gpt")}
LAYOUTS = {
    "a file for each": each_system("{}.jsonl", plain),
    "a folder for each": each_system("runs/{}/test/predictions.json", plain),
    "other orders": {"elm.json": records("elm", plain), "fir.json": records("fir", plain)[::-1]},
    "shards": {
        f"{system}-0000{shard}-of-00002.jsonl": records(system, plain)[2 * shard : 2 * shard + 2]
        for system in ("elm", "fir")
        for shard in (0, 1)
    },
    "ids of outputs": each_system("{}.jsonl", lambda n, q, t: {"id": t, "question": q, "response": t}),
    "gold beside": each_system(
        "{}.json", lambda n, q, t: {"instruction": q, "output": f"Gold {n}.", "predict": t}
    ),
    "unusual name": each_system("{}.json", lambda n, q, t: {"prompt": q, "draft": t}),
    "messages": each_system("{}.jsonl", lambda n, q, t: {"messages": chat(q, t)}),
    "sharegpt": each_system("{}.json", lambda n, q, t: {"id": n, "conversations": chat(q, t, **SHAREGPT)}),
    "bare messages": each_system("{}.json", lambda n, q, t: chat(q, [{"type": "text", "text": t}])),
    "messages, then text": each_system("{}.jsonl", lambda n, q, t: {"messages": chat(q), "completion": t}),
    "nested": each_system(
        "{}.jsonl", lambda n, q, t: {"doc": {"question": q, "solution": q}, "resps": [[t]]}
    ),
    "batches": {
        "requests.jsonl": records("", lambda n, q, t: {"custom_id": n, "body": {"messages": chat(q)}}),
        **each_system(
            "{}.jsonl",
            lambda n, q, t: {
                "id": t,
                "custom_id": n,
                "response": {"body": {"choices": [{"message": {"role": "assistant", "content": t}}]}},
            },
        ),
    },
    "named around the records": {
        f"log{place}.json": {"run": {"model": system}, "samples": records(system, plain)}
        for place, system in enumerate(["elm", "fir"])
    },
    "named beside the records": {
        "samples_17.jsonl": records("elm", plain),
        "results_17.json": {"model_name": "elm", "config": {"model": "hf"}},
        "samples_28.jsonl": records("fir", plain),
        "results_28.json": {"model_name": "fir", "config": {"model": "hf"}},
    },
    "json lines as json": {
        f"{system}.json": encoded(".jsonl", records(system, plain)) for system in ("elm", "fir")
    },
    "gzip": {
        f"{each}.jsonl.gz": gzip.compress(encoded(".jsonl", records(each, plain))) for each in ("elm", "fir")
    },
    "columns": {
        "all.json": {"prompt": ASKED, "elm": lines("elm").splitlines(), "fir": lines("fir").splitlines()}
    },
    "pandas columns": {
        f"{each}.json": {
            "prompt": dict(enumerate(ASKED)),
            "output": dict(enumerate(lines(each).splitlines())),
        }
        for each in ("elm", "fir")
    },
    "a list for each": {"all.json": {system: records(system, plain) for system in ("elm", "fir")}},
    "an object of systems": {
        "all.json": records(
            "elm", lambda n, q, t: {"prompt": q, "outputs": {"elm": t, "fir": answer("fir", n)}}
        )
    },
    "a list of systems": {
        "all.jsonl": records(
            "",
            lambda n, q, t: {
                "instruction": q,
                "completions": [{"model": each, "response": answer(each, n)} for each in ("elm", "fir")],
            },
        )
    },
    "two sides": {
        "all.jsonl": records(
            "elm",
            lambda n, q, t: {
                "model_a": "elm",
                "model_b": "fir",
                "conversation_a": chat(q, t),
                "conversation_b": chat(q, answer("fir", n)),
            },
        )
    },
    "texts by id": {
        "questions.jsonl": records("", lambda n, q, t: {"id": f"q{n}", "text": q}),
        **{f"{each}.json": {f"q{n}": answer(each, n) for n in (2, 0, 1)} for each in ("elm", "fir")},
    },
    "lists of texts": {"prompts.json": ASKED, **each_system("{}.json", lambda n, q, t: t)},
    "lines": {"source.txt": QUESTIONS, "elm.txt": lines("elm") + "\n\n", "fir.out": lines("fir").strip()},
    "windows lines": {
        "test.src": QUESTIONS,
        "test.elm": lines("elm").replace("\n", "\r\n").encode("utf-8-sig"),
        "test.fir": lines("fir").encode("utf-16"),
    },
    "a translation task": {
        "txt/sources/news.en-de.src.en": QUESTIONS,
        "txt/references/news.en-de.ref.A.de": lines("people"),
        "txt/references/news.en-de.ref.B.de": lines("others"),
        "txt/system-outputs/news.en-de.hyp.elm.de": lines("elm"),
        "txt/system-outputs/news.en-de.hyp.fir.de": lines("fir"),
        "txt/human-scores/en-de.txt": "1\n2\n",
    },
    "another language pair's sources": {
        "sources/en-cs.txt": lines("others"),
        "sources/en-de.txt": QUESTIONS,
        **{f"system-outputs/en-de/{each}.txt": lines(each) for each in ("elm", "fir")},
    },
    "a source in each folder": {
        f"{each}/{name}.txt": text
        for each in ("elm", "fir")
        for name, text in [("source", QUESTIONS), ("hyp", lines(each)), ("ref", lines("people"))]
    },
    "targets that differ": each_system("{}.jsonl", lambda n, q, t: {"source": q, "target": t}),
    "a record for each item": {
        "questions.csv": "id,question\n" + "".join(f"{n},{each}\n" for n, each in enumerate(ASKED)),
        **{f"{each}/{n}.json": {"output": answer(each, n)} for each in ("elm", "fir") for n in range(3)},
    },
    "a file for each item": {
        f"{folder}/{n}.txt": ASKED[n] if folder == "sources" else answer(folder, n) + "\n"
        for folder in ("elm", "fir", "sources")
        for n in range(3)
    },
    "a zip for each": {
        f"{each}.zip": zipped({"output.json": records(each, plain)}) for each in ("elm", "fir")
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_each_prompt_its_own_answers(layout):
    found = {item.title or item.source: item.outputs for item in read(LAYOUTS[layout]).items}
    assert found == {
        question: {system: answer(system, number) for system in ("elm", "fir")}
        for number, question in enumerate(ASKED)
    }


def test_a_folder_and_its_zip_read_alike_and_account_for_every_file(tmp_path):
    files = LAYOUTS["a translation task"] | {
        "README.md": "About.",
        ".git/config": "x",
        "__MACOSX/._a": b"\0",
        "plot.png": b"\0",
        "old.zip": zipped({"a.txt": "a"}),
        "sizes.csv": "name,bytes\nelm,3\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(encoded(name, content))
    folder, archive = Release(files_at([tmp_path])).read(), read({"all.zip": zipped(files)})
    assert (folder.items, folder.files) == (archive.items, archive.files)
    assert folder.items[0].reference == answer("people", 0)
    assert set(folder.files) == set(files) - {".git/config", "__MACOSX/._a"} | {".git", "__MACOSX"}
    assert all(name in " ".join(folder.reading.sentences) for name in folder.files)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(' \t,;"#a\u2028\x0cé', max_size=6), max_size=5))
def test_lines_stay_as_written_and_in_their_places(texts):
    texts = ["First, of all.", *texts, "Last."]
    outputs = read({"elm.txt": "\n".join(texts), "fir.txt": lines("fir", len(texts))})
    assert [item.outputs["elm"] for item in outputs.items] == texts


@pytest.mark.parametrize(
    ("paths", "systems"),
    [
        (["m-3.1-8b.txt", "m-3.2-8b.txt"], ["m-3.1-8b", "m-3.2-8b"]),
        (["no_source.txt", "short_prompt.txt", "with-ref.txt"], ["no_source", "short_prompt", "with-ref"]),
        (["a/x.txt", "b/y.txt", "b/z.txt"], ["x", "y", "z"]),
        (
            ["elm/seed1/out.txt", "elm/seed2/out.txt", "fir/seed1/out.txt"],
            ["elm/seed1", "elm/seed2", "fir/seed1"],
        ),
        (["references/en.txt", "systems/elm.txt", "systems/refB.txt"], ["elm", "refB"]),
        (["elm/predictions.txt"], ["elm"]),
        (["elm.txt"], ["elm"]),
    ],
)
def test_systems_are_named_by_what_tells_their_paths_apart(paths, systems):
    assert read({path: lines(path) for path in paths}).systems == systems


def test_two_runs_of_a_model_are_two_systems_and_two_tasks_are_not():
    def run(tag, asked=""):
        return records(tag, lambda n, q, t: {"id": n, "model": "elm", "prompt": q + asked, "output": t})

    assert read({"cold.json": run("a"), "warm.json": run("b")}).systems == ["cold", "warm"]
    tasks = read({"maths.json": run("a"), "trivia.json": run("b", " Why?")})
    assert (tasks.systems, [item.key for item in tasks.items][2:4]) == (["elm"], ["maths/2", "trivia/0"])


def test_a_prompt_that_recurs_is_another_item():
    twice = {f"{each}.json": [plain(0, "Go on.", answer(each, n)) for n in (0, 1)] for each in ("elm", "fir")}
    assert [item.outputs["fir"] for item in read(twice).items] == [answer("fir", 0), answer("fir", 1)]


def test_the_users_turns_are_put_between_the_answers():
    files = {
        "question.jsonl": [{"question_id": 7, "kind": "travel", "turns": ["When?", "Sure?"]}],
        "answers/elm.jsonl": [{"question_id": 7, "choices": [{"turns": ["At\nnoon.", "Yes."]}]}],
        "answers/fir.jsonl": [{"question_id": 7, "messages": chat("When?", "At one.", "Sure?", "No.")}],
    }
    (item,) = read(files).items
    assert item.turns == {
        "elm": chat("When?", "At\nnoon.", "Sure?", "Yes.", content="text"),
        "fir": chat("When?", "At one.", "Sure?", "No.", content="text"),
    }
    assert item.outputs["fir"] == "User: When?\n\nAssistant: At one.\n\nUser: Sure?\n\nAssistant: No."
    assert (item.title, item.metadata) == ("When?", {"kind": "travel"})


def test_what_was_said_before_reaches_the_raters():
    (item,) = read(
        {"elm.json": [{"history": chat("When?", "Noon."), "question": "Sure?", "response": "It is so."}]}
    ).items
    assert item.turns["elm"] == chat("When?", "Noon.", "Sure?", "It is so.", content="text")
    dialogue = chat("When?", "Noon.", speaker="speaker", content="text", roles=("Clerk", "Guest"))
    assert (
        read({"elm.json": [{"dialogue": dialogue, "summary": "They met."}]}).items[0].source
        == "Clerk: When?\nGuest: Noon."
    )


def test_a_system_message_is_shown_only_if_every_system_had_it():
    def files(second):
        told = {"elm": "Be brief.", "fir": second}
        return {
            f"{each}.jsonl": [{"messages": [{"role": "system", "content": told[each]}, *chat("When?", each)]}]
            for each in told
        }

    assert read(files("Be brief.")).items[0].source == "Be brief."
    telling = read(files("You are Fir."))
    assert "You are" not in repr(telling.items)
    assert "Raters will not see the system message" in " ".join(telling.reading.sentences)


def test_short_columns_become_the_items_metadata_or_the_outputs():
    def make(number, question, text):
        return plain(number, question, text) | {
            "meta": {"level": number},
            "seed": text[-4:],
            "why": "so " * 99,
        }

    outputs = read(each_system("{}.json", make))
    item = outputs.items[1]
    assert item.metadata == {"meta.level": "1"}
    assert item.output_metadata == {"elm": {"seed": "elm."}, "fir": {"seed": "fir."}}
    assert outputs.reading.left_out == ["why"]


def test_a_source_that_is_data_is_written_out_and_a_long_prompt_stays_a_prompt():
    facts = [{"entity": "Pier", "facts": [["built", 1890], ["length", "40 m"]]}]
    prompt = "Describe it.\n" * 9_000 + "Now."
    (item,) = read({"elm.json": [plain(0, prompt, "Old.")]}, source=("in.json", facts)).items
    assert (item.title, item.source) == (prompt, "entity: Pier\nfacts:\n- built | 1890\n- length | 40 m")


def test_references_are_matched_by_prompt_where_they_have_one():
    outputs = read(LAYOUTS["other orders"], reference=("best.json", records("people", plain)[::-1]))
    assert [item.reference for item in outputs.items] == lines("people").splitlines()


def test_a_chosen_column_holds_for_every_file():
    files = each_system("{}.json", lambda n, q, t: {"prompt": q, "output": t.upper(), "clean": t})
    assert read(files, {"text": "clean"}).items[0].outputs == {
        each: answer(each, 0) for each in ("elm", "fir")
    }
    with pytest.raises(InputError, match="has no column 'claen'; its columns are 'prompt'"):
        read(files, {"text": "claen"})


def with_ids(number, question, text):
    return {"id": number} | plain(number, question, text)


REFUSALS = [
    (
        {"a.txt": lines("a"), "b.txt": lines("b", 2), "c.txt": lines("c")},
        {},
        "b.txt: has 2 rows, but a.txt has 3",
    ),
    ({"a.txt": lines("a")}, {"source": ("s.txt", "One.\nTwo.")}, "s.txt: has 2 rows, but a.txt has 3"),
    ({"a.txt": lines("a")}, {"reference": ("r.json", ["One."])}, "r.json: has 1 row, but a.txt has 3"),
    ({"a.txt": lines("a"), "b.txt": ""}, {}, "b.txt: is empty"),
    ({"a.txt": lines("a"), "b.json": "[{"}, {}, r"b.json: is not valid JSON \(.*line 1"),
    ({"all.json": {"elm": ASKED, "fir": ASKED[1:]}}, {}, "lists of unequal length"),
    (LAYOUTS["other orders"], {"source": ("s.txt", QUESTIONS)}, "fir.json, row 1: is not the item on row 1"),
    (each_system("{}.json", with_ids), {"source": ("s.csv", "id,source\n0,A\n1,B")}, "'2' is not in s.csv"),
    (
        {"a.json": records("a", with_ids), "b.json": [with_ids(0, "Why?", "So it is.")]},
        {},
        "b.json, row 1: item '0' has another title on row 1 of a.json",
    ),
    (
        {
            "a.json": [{"id": 1, "choices": [{"turns": ["Yes."]}]}],
            "question.json": [{"id": 1, "turns": ASKED}],
        },
        {},
        "has 3 turns from the user, but 1 answer",
    ),
    ({"src.en": QUESTIONS, "src.fr": lines("fr"), "a.txt": lines("a")}, {}, "could each be the sources"),
    ({"a.zip": zipped({"../a.txt": "a"})}, {}, "a.zip: has a path that leads outside it"),
    ({"a.zip": zipped({"/tmp/a.txt": "a"})}, {}, "has a path that leads outside"),
    ({"a.zip": zipped({"d/" * 13 + "a.txt": "a"})}, {}, "deeper than the limit of 12 folders"),
    ({"a.zip": zipped({"b.zip": zipped({"a.txt": "a"})})}, {}, "a.zip: has no outputs.*b.zip is not a table"),
    ({"a.zip": zipped({"a.txt": lines("a")})[:-9]}, {}, "a.zip: is damaged"),
    ({"a.tsv": "1\tIt is late.\n2\tIt is not.", "b.tsv": "1\tIt is due.\n2\tIt is in."}, {}, "no header"),
    (
        {"a.jsonl": [chat("When?", "Noon."), {"messages": [{"content": "So?"}]}]},
        {},
        "row 2: 'messages' is not a list",
    ),
    ({"a.parquet": b"PAR1"}, {}, "a.parquet: has no outputs; give CSV"),
    (
        {
            **each_system("{}.json", with_ids),
            "oak.json": [{"id": 0, "prompt": ASKED[0], "output": ["a", {}]}],
        },
        {},
        "oak.json: has no text column",
    ),
]


@pytest.mark.parametrize(("files", "given", "message"), REFUSALS, ids=[each[2] for each in REFUSALS])
def test_files_that_cannot_be_matched_or_opened_are_refused(files, given, message):
    with pytest.raises(InputError, match=message):
        read(files, **given)


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_UNPACKED_BYTES", "MAX_TOTAL_BYTES"])
def test_a_zip_beyond_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(gathering, limit, 2)
    with pytest.raises(InputError, match="more than the limit"):
        read({"a.zip": zipped(LAYOUTS["lines"])})


def test_the_public_sets_give_their_counts_and_names(shared):
    studies = shared / "studies"
    for name, expected in json.loads((studies / "outputs.expected.json").read_text()).items():
        outputs = Release(files_at([studies / "outputs" / name])).read()
        turns = [turn for item in outputs.checked() for each in item.turns.values() for turn in each]
        assert {"turns": 0} | expected == {
            "items": len(outputs.items),
            "systems": sorted(outputs.systems),
            "outputs": sum(len(item.outputs) for item in outputs.items),
            "turns": sum(turn["role"] == "assistant" for turn in turns),
        }


@pytest.mark.parametrize("folder", ["quintd/outputs", "outputs/line_aligned"])
def test_quintds_outputs_get_their_inputs(shared, folder):
    inputs = shared / "studies/quintd/data/wikidata/test.json"
    items = Release(files_at([shared / "studies" / folder]), source=File.at(inputs)).read().checked()
    assert [(item.key, item.source.splitlines()[0], len(item.outputs)) for item in items] == [
        (str(number), f"entity: {each['entity']}", 4)
        for number, each in enumerate(json.loads(inputs.read_text()), 1)
    ]
