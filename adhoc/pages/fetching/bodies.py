"""A reply's body, decompressed, up to a cap."""

import asyncio
import zlib
from collections.abc import AsyncIterator

from adhoc.pages.fetching.errors import FetchError

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_STEP = 1 << 20
_CHUNKS_A_TURN = 16


async def read_body(chunks: AsyncIterator[bytes], encoding: str, limit: int) -> bytes:
    """Stops after limit + 1 bytes, so that the caller can tell that there was more."""
    if encoding in ("gzip", "x-gzip", "deflate"):
        chunks = _inflated(chunks)
    elif encoding in ("br", "zstd", "compress"):
        raise FetchError(f"compressed with {encoding}, which was not asked for")
    body = bytearray()
    count = 0
    async for chunk in chunks:
        body += chunk
        if len(body) > limit:
            del body[limit + 1 :]
            break
        count += 1
        if count % _CHUNKS_A_TURN == 0 or len(chunk) == _STEP:
            # Buffered chunks arrive without a pause, in which a deadline could strike.
            await asyncio.sleep(0)
    return bytes(body)


async def _inflated(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    inflater = None
    async for chunk in chunks:
        while chunk:
            if inflater is None or inflater.eof:
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                yield inflater.decompress(chunk, _STEP)
            except zlib.error:
                raise FetchError("the compressed reply is damaged") from None
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if inflater is not None:
        yield inflater.flush()
        if not inflater.eof:
            raise FetchError("the reply was cut off")
