"""A long response on its way from the thread that makes it to a client that may read it slowly."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable
from tempfile import TemporaryFile

BLOCK_BYTES = 64 * 1024


class Spool:
    """A temporary file that one thread fills at its own pace, while the event loop reads behind it."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._has_news = loop, asyncio.Event()
        self._file = TemporaryFile()  # noqa: SIM115 (It outlives this call.)
        self._length = 0
        self._has_ended = self._is_abandoned = False

    def fill(self, chunks: Iterable[bytes]) -> None:
        try:
            for chunk in chunks:
                if self._is_abandoned:
                    return
                self._file.write(chunk)
                self._file.flush()
                self._length += len(chunk)
                self._loop.call_soon_threadsafe(self._has_news.set)
        finally:
            self._has_ended = True
            self._loop.call_soon_threadsafe(self._has_news.set)

    async def blocks(self) -> AsyncIterator[bytes]:
        sent = 0
        while not self._has_ended or sent < self._length:
            if sent < self._length:
                block = os.pread(self._file.fileno(), BLOCK_BYTES, sent)
                sent += len(block)
                yield block
            else:
                await self._has_news.wait()
                self._has_news.clear()

    def abandon(self) -> None:
        """Stop the filling, since nobody will read the rest."""
        self._is_abandoned = True

    def close(self) -> None:
        self._file.close()
