"""Decodes a compressed body in small pieces. httpx would expand a whole chunk before its size could be seen."""

import zlib
from collections.abc import Iterator
from typing import Any, Protocol

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_SLICE = 256
"""The bytes that are decoded at once. In zstd, which packs the tightest, they can stand for 8 MB."""
_GZIP_MAGIC = b"\x1f\x8b"


class Decoder(Protocol):
    @property
    def is_complete(self) -> bool:
        """Whether the stream has reached its end."""

    def decode(self, data: bytes) -> Iterator[bytes]:
        """Yield what the next bytes stand for. Raise ValueError if they are damaged."""


def decoder_for(coding: str) -> Decoder:
    """The decoder for a Content-Encoding. One that is unknown, such as `none` or a charset, changes nothing."""
    coding = coding.strip().lower().removeprefix("x-")
    if coding in ("gzip", "deflate", "zstd"):
        return _Frames(coding)
    return _Brotli() if coding == "br" else _Identity()


class _Identity:
    is_complete = True

    def decode(self, data: bytes) -> Iterator[bytes]:
        yield data


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._stream, self._error = brotli.Decompressor(), brotli.error

    @property
    def is_complete(self) -> bool:
        return bool(self._stream.is_finished())

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            while piece := self._stream.process(data, output_buffer_limit=1 << 20):
                yield piece
                data = b""
        except self._error:
            raise ValueError("the body is not valid brotli") from None


class _Frames:
    """gzip, deflate or zstd, as one frame or several in a row."""

    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._frame: Any = None
        self._error: type[Exception] = zlib.error
        self._pending = b""
        self._is_trailer = False

    @property
    def is_complete(self) -> bool:
        return bool(self._frame and self._frame.eof)

    def decode(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), _SLICE):
            self._pending += data[start : start + _SLICE]
            while self._pending and self._open_frame():
                try:
                    yield self._frame.decompress(self._pending)
                except self._error:
                    raise ValueError(f"the body is not valid {self._coding}") from None
                self._pending = self._frame.unused_data

    def _open_frame(self) -> bool:
        """Whether there is a frame for the pending bytes, whose first two say how it begins."""
        if self._frame and not self._frame.eof:
            return True
        if len(head := self._pending[:2]) < 2:
            return False
        if self._coding == "zstd":
            import zstandard

            self._frame, self._error = zstandard.ZstdDecompressor().decompressobj(), zstandard.ZstdError
        elif self._frame and (self._is_trailer or head != _GZIP_MAGIC):
            # Browsers and curl ignore padding after the stream.
            self._pending, self._is_trailer = b"", True
            return False
        else:
            # Some servers send deflate without its zlib header.
            is_bare = self._coding == "deflate" and (head[0] & 0x0F != zlib.DEFLATED or int.from_bytes(head) % 31)
            self._frame = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS | 32)
        return True
