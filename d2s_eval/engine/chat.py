"""A chat model behind an OpenAI-compatible endpoint writes each slide from a prompt."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from d2s_eval.engine.chat_answers import slide_in, without_reasoning
from d2s_eval.engine.chat_endpoint import Completion, Endpoint
from d2s_eval.engine.prompts import prompt_for
from d2s_eval.engine.retrieval import Context, Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import ChatSettings
from d2s_eval.engine.systems import Draft, Refused, Request

MORE_ROOM = (8, 64)  # An answer that was cut off is asked for again, with these multiples of max_tokens.


class ChatWriter:
    batch_size = 4  # Requests under way at once.

    def __init__(self, settings: ChatSettings, runtime: Runtime, cache_dir: Path) -> None:
        self._settings = settings
        self._endpoint = Endpoint(settings["endpoint"], settings["model"], self.batch_size)
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        with ThreadPoolExecutor(self.batch_size) as pool:
            for start, contexts in self._retriever.in_batches(requests, self.batch_size):
                yield from enumerate(pool.map(self._draft, contexts), start)

    def _draft(self, context: Context) -> Draft:
        completion = self._complete(prompt_for(self._settings["prompt"], context))
        provenance = context.provenance() | {
            "answered_by": completion.model,
            "finish_reason": completion.finish_reason,
            "options": completion.options,
            "answer": completion.content,
        }
        text = slide_in(completion.content, context.parts()["title"])
        if failure := _failure(completion, text):
            return Draft("", provenance | {"failure": failure})
        return Draft(text, provenance)

    def _complete(self, prompt: str) -> Completion:
        options = self._settings["options"]
        completion = self._endpoint.complete(prompt, dict(options))
        for factor in MORE_ROOM:
            # Only reasoning needs the most room. A slide that has overrun twice would never end.
            is_rambling = factor > MORE_ROOM[0] and without_reasoning(completion.content).strip()
            if not completion.is_cut_off or is_rambling:
                break
            try:
                completion = self._endpoint.complete(
                    prompt, {**options, "max_tokens": factor * options["max_tokens"]}
                )
            except Refused:  # The endpoint allows no higher limit.
                break
        return completion


def _failure(completion: Completion, text: str) -> str:
    if completion.is_cut_off:
        return "The answer was cut off by its length, even with more room."
    if completion.is_filtered:
        return "The answer was cut off by the endpoint's filter."
    if completion.refusal:
        return f"The model refused: {completion.refusal}"
    return "" if text else "The model's answer held no slide."
