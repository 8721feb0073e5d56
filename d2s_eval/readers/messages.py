"""Chat messages, as OpenAI's API, ShareGPT and their kin write them."""

import json
from collections.abc import Iterable
from typing import Any

from d2s_eval.readers.documents import Turn

SPEAKER_KEYS = ("role", "from", "speaker")
CONTENT_KEYS = ("content", "value", "text", "parts", "utterance")
ROLES = {
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bot", "chatbot", "model", "ai", "bard"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "function_call", "ipython"), "tool"),
}


def is_conversation(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_role, value))


def read_conversation(cell: str) -> list[Turn] | None:
    """Read a cell that holds messages as JSON, or return None if it holds anything else."""
    if not cell.startswith("[") or not cell[1:50].lstrip().startswith("{"):
        return None
    try:
        messages = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    if not is_conversation(messages):
        return None
    return [Turn(role=_role(message), text=_text(message)) for message in messages]


def first_prompt(turns: Iterable[Turn]) -> str:
    return next((turn["text"].strip() for turn in turns if turn["role"] == "user"), "")


def transcript(turns: Iterable[Turn]) -> str:
    return "\n\n".join(f"{turn['role'].capitalize()}: {turn['text']}" for turn in turns)


def written_dialogue(value: object) -> str | None:
    """Write out a dialogue between named speakers, or return None if the value is not one."""
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return None
    lines = [(_speaker(each), _text(each)) for each in value]
    return "\n".join(map(": ".join, lines)) if all(map(all, lines)) else None


def _speaker(message: dict[str, Any]) -> str:
    return str(next((message[key] for key in SPEAKER_KEYS if key in message), "")).strip()


def _role(message: object) -> str:
    return ROLES.get(_speaker(message).lower(), "") if isinstance(message, dict) else ""


def _text(message: dict[str, Any]) -> str:
    content: object = next((message[key] for key in CONTENT_KEYS if message.get(key) is not None), [])
    parts = [_part(each) for each in (content if isinstance(content, list) else [content])]
    calls = message.get("tool_calls")
    # A call's id is left out, since its prefix tells which company's model made it.
    for call in calls if isinstance(calls, list) else ():
        named = {key: each for key, each in call.items() if key != "id"} if isinstance(call, dict) else call
        parts.append(json.dumps(named, ensure_ascii=False))
    return "\n\n".join(parts)


def _part(part: object) -> str:
    """Return a part's text. A picture, or any other part without one, is shown by its type."""
    if not isinstance(part, dict):
        return str(part)
    text = next((part[key] for key in (*CONTENT_KEYS, "answer") if isinstance(part.get(key), str)), None)
    if text is None:
        return f"[{part['type']}]" if "type" in part else json.dumps(part, ensure_ascii=False)
    return str(text)
