"""Between the network and Django's few threads, so that no thread waits for a slow client.

An event loop gathers a request's body before a thread sees it, and sends the response after the thread has let go.
Only a researcher's upload is read as it comes, since Django must first say whether to take it at all.
"""

import asyncio
import io
import os
import sys
from collections.abc import Awaitable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import connection
from granian.rsgi import RSGIProtocolClosed, RSGIReadError, Scope

from d2s_eval.server.spool import Spool
from d2s_eval.web.addresses import RATERS_PATHS

THREADS = 4  # For each kind of request, so that none holds up another.
GROUP_THREADS = 16  # For raters on SQLite, where as many requests as have a thread can share one commit.
PATIENCE_SECONDS = 60  # For a whole body that is gathered, and for each block of an upload or a response.
BODY_IN_MEMORY_BYTES = 64 * 1024
RESPONSE_IN_MEMORY_BYTES = 512 * 1024

Protocol = Any  # granian's protocol for asyncio has no public type.
Read = TypeVar("Read")


class Refused(OSError):
    """A request's body cannot be had whole. Django takes an `OSError` for an upload that broke off."""

    def __init__(self, status: HTTPStatus) -> None:
        super().__init__(status.phrase)
        self.status = status


class Gateway:
    """An RSGI application that serves a WSGI one."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._raters = ThreadPoolExecutor(GROUP_THREADS if connection.vendor == "sqlite" else THREADS)
        self._files, self._researchers, self._uploads = (ThreadPoolExecutor(THREADS) for _ in range(3))
        self._gathered_bytes: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE  # A stranger may send no more.

    async def __call__(self, scope: Scope, protocol: Protocol) -> None:
        environ, loop = _environ(scope), asyncio.get_running_loop()
        length = int(environ.get("CONTENT_LENGTH", 0))
        threads = self._threads_for(scope.path)
        body: IO[bytes] = io.BytesIO()
        try:
            if length > self._gathered_bytes:
                threads, body = self._uploads, io.BufferedReader(Upload(protocol, loop))
            elif length > BODY_IN_MEMORY_BYTES or "HTTP_TRANSFER_ENCODING" in environ:
                body = TemporaryFile()  # noqa: SIM115 (It is closed below.)
                environ["CONTENT_LENGTH"] = str(await _in_time(self._gather(protocol, body)))
            elif length:
                body = io.BytesIO(await _in_time(protocol.read()))
            environ["wsgi.input"] = body
            await Exchange(self._application, environ, protocol, loop).carry_out(threads)
        except Refused as refusal:
            protocol.write_str(refusal.status.value, [("connection", "close")], refusal.status.phrase)
        finally:
            body.close()

    def __rsgi_del__(self) -> None:
        """End the process. Were Python to finalise, a thread of granian's might still call it, and abort noisily."""
        for threads in (self._raters, self._files, self._researchers, self._uploads):
            threads.shutdown()
        os._exit(0)

    def _threads_for(self, path: str) -> ThreadPoolExecutor:
        if path.startswith(RATERS_PATHS):
            return self._raters
        return self._files if path.startswith(settings.STATIC_URL) else self._researchers

    async def _gather(self, protocol: Protocol, body: IO[bytes]) -> int:
        """Read a whole body into the file, and return its length."""
        length = 0
        async for chunk in protocol.reader():
            length += body.write(chunk)
            if length > self._gathered_bytes:
                raise Refused(HTTPStatus.LENGTH_REQUIRED)
        body.seek(0)
        return length


@dataclass
class Exchange:
    """One request and its response. The whole response is made in one thread, as Django's connections need."""

    application: WSGIApplication
    environ: WSGIEnvironment
    protocol: Protocol
    loop: asyncio.AbstractEventLoop
    status: int = 0
    headers: list[tuple[str, str]] = field(default_factory=list)
    _spool: Spool | None = None

    async def carry_out(self, threads: ThreadPoolExecutor) -> None:
        self._begun: asyncio.Future[None] = self.loop.create_future()
        made = threads.submit(self._respond)
        await self._begun
        if self._spool:
            await self._send(self._spool, made)

    async def _send(self, spool: Spool, made: Future[None]) -> None:
        writer = self.protocol.writer(self.status, self.headers)
        is_whole = False
        try:
            with suppress(RSGIProtocolClosed, TimeoutError):
                async for block in spool.blocks():
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        await writer.write_bytes(block)
                await asyncio.wrap_future(made)
                is_whole = True
        finally:
            if not is_whole:
                writer.abort()  # The client must not take part of an export for all of it.
            spool.abandon()
            made.add_done_callback(lambda _: spool.close())

    def _respond(self) -> None:
        try:
            response: Any = self.application(self.environ, self._start_response)
            with closing(response):
                self._hand_over(response)
        except BaseException as error:
            if self._spool:
                raise
            self.loop.call_soon_threadsafe(self._begun.set_exception, error)
        else:
            if not self._spool:
                self.loop.call_soon_threadsafe(self._begun.set_result, None)

    def _hand_over(self, response: Any) -> None:
        """Give the response to granian if it is short or a static file, and otherwise to a spool."""
        file = getattr(response, "file_to_stream", None)
        if (
            file
            and self.status == HTTPStatus.OK
            and self.environ["PATH_INFO"].startswith(settings.STATIC_URL)
        ):
            self.protocol.write_file(self.status, self.headers, file.name)
            return
        blocks = _blocks(response)
        start = next(blocks)
        if len(start) <= RESPONSE_IN_MEMORY_BYTES:
            self.protocol.write_bytes(self.status, self.headers, start)
            return
        self._spool = Spool(self.loop)
        self.loop.call_soon_threadsafe(self._begun.set_result, None)
        self._spool.fill(chain([start], blocks))

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        self.status, self.headers = int(status[:3]), headers


class Upload(io.RawIOBase):
    """A large body, which a thread reads as it arrives."""

    def __init__(self, protocol: Protocol, loop: asyncio.AbstractEventLoop) -> None:
        self._protocol, self._loop = protocol, loop
        self._reader: Any = None  # Asking for it would tell a client that expects "100 Continue" to begin.
        self._unread, self._has_ended = memoryview(b""), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._unread and not self._has_ended:
            chunk, self._has_ended = asyncio.run_coroutine_threadsafe(self._next(), self._loop).result()
            self._unread = memoryview(chunk)
        count = min(len(buffer), len(self._unread))
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        return count

    async def _next(self) -> Any:
        self._reader = self._reader or self._protocol.reader()
        return await _in_time(self._reader.read())


async def _in_time(reading: Awaitable[Read]) -> Read:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await reading
    except TimeoutError:
        raise Refused(HTTPStatus.REQUEST_TIMEOUT) from None
    except RSGIReadError:  # Half a form must never pass for the whole.
        raise Refused(HTTPStatus.BAD_REQUEST) from None


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Join chunks into blocks. Only the last, which may be empty, is short enough to wait in memory."""
    taken, length = [], 0
    for chunk in chunks:
        taken.append(chunk)
        length += len(chunk)
        if length > RESPONSE_IN_MEMORY_BYTES:
            yield b"".join(taken)
            taken, length = [], 0
    yield b"".join(taken)


def _environ(scope: Scope) -> WSGIEnvironment:
    host, _, port = scope.server.rpartition(":")
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": scope.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "REMOTE_ADDR": scope.client.rpartition(":")[0],
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope.headers.items():
        if "_" in name:  # It would pass for the header with a hyphen, which a proxy may have vouched for.
            continue
        key = name.upper().replace("-", "_")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = f"HTTP_{key}"
            if key in environ:
                value = environ[key] + ("; " if name == "cookie" else ",") + value
        environ[key] = value
    return environ
