"""Chat models, on a stand-in for an endpoint."""

import pytest

from d2s_eval.engine import chat_endpoint
from d2s_eval.jobs.models import Job
from generation import added_systems
from generation.models import Output, SystemVersion
from tests.chat_server import ANSWER, chat_server, completion
from tests.generation.test_added_systems import KEY, generate
from tests.services import free_port


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(chat_endpoint, "sleep", waits.append)
    return waits


@pytest.fixture
def endpoint(corpus, monkeypatch, waits):
    with chat_server() as server:
        monkeypatch.setenv("D2S_CHAT_MY_LAB_URL", server.url)
        monkeypatch.setenv("D2S_CHAT_MY_LAB_KEY", KEY)
        added_systems.add_chat(
            corpus.workspace, "helper", "my-lab", "small", "{title} {nothing} from {context}"
        )
        yield server


def limits(endpoint):
    return [question["max_tokens"] for *_, question in endpoint.asked]


def test_a_chat_model_is_sent_the_prompt_and_the_key_and_only_its_answer_is_stored(corpus, endpoint):
    generate(corpus, "helper")
    output, [(path, authorization, question)] = Output.objects.get(), endpoint.asked
    context = " ".join(passage["text"] for passage in output.provenance["passages"])
    assert (path, authorization, question["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "small")
    assert question["messages"] == [
        {"role": "user", "content": f"{output.item.title} {{nothing}} from {context}"}
    ]
    assert output.text == "One\nTwo"
    stored = str([list(model.objects.values()) for model in (Output, SystemVersion, Job)])
    assert KEY not in stored
    assert endpoint.url not in stored


def test_a_busy_or_slow_endpoint_is_asked_again(corpus, endpoint, monkeypatch):
    monkeypatch.setattr(chat_endpoint, "DEFAULT_TIMEOUT", 0.5)
    endpoint.script += [(429, {}, 0), (503, {}, 0), (200, {}, 0.8)]
    generate(corpus, "helper")
    assert Output.objects.get().text == "One\nTwo"
    assert len(endpoint.asked) >= 4


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([(401, {"error": f"Wrong key {KEY[:8]}"}, 0)], "answered 401. Check D2S_CHAT_MY_LAB_KEY."),
        ([(404, {"error": f"No model for {KEY}"}, 0)], 'answered 404. {"error": "No model for …"}'),
        ([(500, {}, 0)] * 5, "answered 500. {}"),
        ([(429, {}, 0)] * 5, "answered 429. {}"),
        ([(200, {"error": "Down"}, 0)] * 5, 'answered 502. {"error": "Down"}'),
        ([(200, {"error": {"code": 401}}, 0)], "answered 401. Check D2S_CHAT_MY_LAB_KEY."),
        ([(400, {"error": "No credit"}, 0)] * 3, 'answered 400. {"error": "No credit"}'),
        ([(307, {}, 0)], "answered 307. {}"),
        ([(200, ["a page"], 0)], "did not answer with a chat completion."),
    ],
)
def test_an_endpoint_that_fails_stops_the_job_and_blames_no_slide(corpus, endpoint, script, message):
    endpoint.script += script
    job = generate(corpus, "helper")
    assert (job.status, job.message) == (Job.Status.FAILED, f"D2S_CHAT_MY_LAB_URL {message}")
    assert (len(endpoint.asked), Output.objects.count()) == (len(script), 0)


def test_a_prompt_that_is_refused_fails_its_slide_alone(corpus, endpoint):
    endpoint.script += [(400, {"error": "Too long"}, 0)] * 2 + [(200, ANSWER, 0)]
    job = generate(corpus, "helper")
    assert (job.status, "Too long" in job.message) == (Job.Status.DONE, True)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("URL", "", "Set D2S_CHAT_MY_LAB_URL"),
        ("KEY", "a\nb", "has a character"),
        ("TIMEOUT", "soon", "whole number"),
    ],
)
def test_a_mistyped_variable_is_named(corpus, endpoint, monkeypatch, name, value, message):
    monkeypatch.setenv(f"D2S_CHAT_MY_LAB_{name}", value)
    assert message in generate(corpus, "helper").message


def test_a_failure_that_may_pass_is_asked_again_after_the_wait_that_it_names(corpus, endpoint, waits):
    endpoint.script += [
        (429, {}, 0, {"Retry-After": "0.25"}),
        (529, {}, 0, {"Retry-After": "soon"}),
        (200, {"error": {"code": 429, "message": "Busy"}}, 0, {"Retry-After": "3600"}),
        (200, completion("- Half a", "error"), 0),
    ]
    generate(corpus, "helper")
    assert (Output.objects.get().text, waits) == ("One\nTwo", [0.25, 2, 120, 8])


def test_an_endpoint_that_is_down_stores_nothing_and_the_next_run_writes_the_slide(
    corpus, endpoint, monkeypatch
):
    monkeypatch.setenv("D2S_CHAT_MY_LAB_URL", f"http://127.0.0.1:{free_port()}/v1")
    job = generate(corpus, "helper")
    assert (job.status, "did not answer" in job.message, Output.objects.count()) == (
        Job.Status.FAILED,
        True,
        0,
    )
    monkeypatch.setenv("D2S_CHAT_MY_LAB_URL", endpoint.url)
    generate(corpus, "helper")
    assert Output.objects.get().text == "One\nTwo"


def test_options_that_an_endpoint_rejects_are_renamed_or_left_out_from_then_on(corpus, endpoint):
    endpoint.rejects = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    }
    generate(corpus, "helper", limit=5)
    for output in Output.objects.all():
        assert (output.text, output.provenance["options"]) == (
            "One\nTwo",
            {"seed": 0, "max_completion_tokens": 256},
        )
    assert Output.objects.count() == 5
    assert len(endpoint.asked) <= 4 * 3 + 1


def test_content_may_be_a_list_of_parts(corpus, endpoint):
    parts = [
        {"type": "thinking", "thinking": "Hmm"},
        *({"type": "text", "text": text} for text in ("- O", "ne")),
    ]
    endpoint.script += [(200, completion(parts), 0)]
    generate(corpus, "helper")
    assert Output.objects.get().text == "One"


def test_an_answer_that_was_cut_off_is_asked_for_again_with_more_room(corpus, endpoint):
    endpoint.script += [(200, completion(cut, "length"), 0) for cut in (None, "<think>First I")]
    generate(corpus, "helper")
    assert (Output.objects.get().text, limits(endpoint)) == ("One\nTwo", [256, 2048, 16384])


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ([(200, completion("- One\n- Tw", "length"), 0)] * 2, "cut off by its length"),
        (
            [(200, completion("- Tw", "length"), 0), (400, {"error": "max_tokens is too large"}, 0)],
            "its length",
        ),
        ([(200, completion("- One\n- Tw", "content_filter"), 0)], "filter"),
        ([(200, completion(None, refusal="I cannot"), 0)], "refused: I cannot"),
        ([(200, completion("<think>Hmm"), 0)], "held no slide"),
    ],
)
def test_an_answer_that_is_not_whole_is_stored_as_an_empty_failure(corpus, endpoint, script, failure):
    endpoint.script += script
    job = generate(corpus, "helper")
    output = Output.objects.get()
    assert (job.status, output.text, len(endpoint.asked)) == (Job.Status.DONE, "", len(script))
    assert failure in output.provenance["failure"]
    assert failure in job.message

    generate(corpus, "helper")
    assert Output.objects.get().text == "One\nTwo"
