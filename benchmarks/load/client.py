"""A minimal HTTP client that acts as one browser. It shares the cores with the server, so it must be cheap."""

import asyncio
import gzip
import json
import re
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlencode

import httptools

HOST = "127.0.0.1"


class Failure(Exception):
    """A tool did not answer as its own page expects."""


@dataclass
class Response:
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    body: bytes = b""

    def json(self) -> Any:
        return json.loads(self.body)


def hidden_field(page: bytes, name: str) -> str:
    if match := re.search(f'name="{name}"[^>]* value="([^"]+)"'.encode(), page):
        return match[1].decode()
    raise Failure(f"The page has no field {name}.")


class Browser:
    def __init__(self, port: int) -> None:
        self.port = port
        self.timeout = 300
        self.cookies: dict[str, str] = {}
        self.headers = {"Host": f"{HOST}:{port}", "Accept-Encoding": "gzip"}
        self.connection: _Connection | None = None

    async def get(self, path: str, expect: int = 200) -> Response:
        return await self.send("GET", path, "", b"", expect)

    async def post_form(self, path: str, fields: dict[str, Any], expect: int = 200) -> Response:
        body = urlencode(fields).encode()
        return await self.send("POST", path, "application/x-www-form-urlencoded", body, expect)

    async def post_json(self, path: str, value: Any, expect: int = 200) -> Response:
        return await self.send("POST", path, "application/json", json.dumps(value).encode(), expect)

    async def send(self, method: str, path: str, content_type: str, body: bytes, expect: int) -> Response:
        headers = dict(self.headers)
        if self.cookies:
            headers["Cookie"] = "; ".join(map("=".join, self.cookies.items()))
        if content_type:
            headers |= {"Content-Type": content_type, "Content-Length": str(len(body))}
        head = "\r\n".join([f"{method} {path} HTTP/1.1", *map(": ".join, headers.items()), "\r\n"])
        async with asyncio.timeout(self.timeout):
            response = await self._exchange(head.encode() + body)
        self.cookies |= response.cookies
        if response.headers.get("content-encoding") == "gzip":
            response.body = gzip.decompress(response.body)
        if response.status != expect:
            raise Failure(f"{method} {path} gave {response.status}, not {expect}: {response.body[:300]!r}")
        return response

    def close(self) -> None:
        if self.connection:
            self.connection.transport.close()

    async def _exchange(self, request: bytes) -> Response:
        # As in a browser, a request goes again if the server had just dropped the idle connection.
        if self.connection and (response := await self.connection.exchange(request)):
            return response
        _, self.connection = await asyncio.get_running_loop().create_connection(_Connection, HOST, self.port)
        if response := await self.connection.exchange(request):
            return response
        raise Failure("The server closed a new connection without an answer.")


class _Connection(asyncio.Protocol):
    """One kept-alive connection. The parser calls its `on_` methods."""

    def __init__(self) -> None:
        self.parser = httptools.HttpResponseParser(self)

    async def exchange(self, request: bytes) -> Response | None:
        """Send a request and return the response, or None if the connection closed before any answer began."""
        if self.transport.is_closing():
            return None
        self.response = Response()
        self.chunks: list[bytes] = []
        self.answer: asyncio.Future[Response | None] = asyncio.get_running_loop().create_future()
        self.transport.write(request)
        return await self.answer

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.parser.feed_data(data)

    def connection_lost(self, error: Exception | None) -> None:
        if self.answer.done():
            return
        if not self.response.status:
            self.answer.set_result(None)
        elif self.response.headers.keys() & {"content-length", "transfer-encoding"}:
            self.answer.set_exception(Failure("The answer was cut short."))
        else:  # With no stated length, closing is what ends the body.
            self.on_message_complete()

    def on_header(self, name: bytes, value: bytes) -> None:
        key, text = name.decode().lower(), value.decode("latin-1")
        self.response.headers[key] = text
        if key == "set-cookie":
            cookie, _, content = text.partition(";")[0].partition("=")
            self.response.cookies[cookie] = content

    def on_headers_complete(self) -> None:
        self.response.status = self.parser.get_status_code()

    def on_body(self, chunk: bytes) -> None:
        self.chunks.append(chunk)

    def on_message_complete(self) -> None:
        self.response.body = b"".join(self.chunks)
        if not self.parser.should_keep_alive():
            self.transport.close()
        if not self.answer.done():
            self.answer.set_result(self.response)
