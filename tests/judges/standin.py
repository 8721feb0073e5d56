"""A stand-in for a chat model, which gives the first answer that each question's schema allows."""

import json
import re

from tests.chat_server import completion


def first_allowed(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "array":
        return schema["items"]["enum"] if "minItems" in schema else []
    return schema["minimum"]


def answers_to(question):
    properties = question["response_format"]["json_schema"]["schema"]["properties"]
    worst = dict.fromkeys(re.findall(r"(q\d+): .*\nName the worst", text_of(question)), "Model 2")
    return {key: first_allowed(schema) for key, schema in properties.items()} | worst


def text_of(question):
    content = question["messages"][0]["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def said(answers, seconds=0):
    return 200, completion(answers if isinstance(answers, str) else json.dumps(answers)), seconds


def by_the_text(question):
    """Score output n of any item as n + 1, wherever it stands."""
    text = text_of(question)
    numbers = re.findall(r"Text \d+-(\d)", text)
    about = dict(re.findall(r"(q\d+), about Model (\d)", text))
    return said(answers_to(question) | {key: int(numbers[int(at) - 1]) + 1 for key, at in about.items()})
