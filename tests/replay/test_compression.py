import gzip
import random
import zlib

import brotli
import pytest
import zstandard

from reelier_tui.replay.transport.compression import decoder_for

PACKERS = [
    ("gzip", lambda data: gzip.compress(data, 1)),
    ("deflate", lambda data: zlib.compress(data, 1)),
    ("deflate", lambda data: zlib.compress(data, 1, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=2)),
    ("zstd", zstandard.compress),
]


def decoded(coding, packed, size):
    decoder = decoder_for(coding)
    pieces = [piece for at in range(0, len(packed), size) for piece in decoder.decode(packed[at : at + size])]
    return b"".join(pieces), decoder.is_complete


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
def test_a_body_is_whole_however_it_arrives_and_a_cut_one_is_not(coding, pack):
    chance = random.Random(1)
    for size in (1, 7, 256, 65536):
        data = chance.randbytes(chance.randrange(3000)) + bytes(chance.randrange(3 << 20))
        assert decoded(coding, packed := pack(data), size) == (data, True)
        assert not decoded(coding, packed[:-1], size)[1]


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
def test_a_bomb_comes_in_small_pieces(coding, pack):
    sizes = list(map(len, decoder_for(coding).decode(pack(bytes(32 << 20)))))
    assert sum(sizes) == 32 << 20 and max(sizes) <= 9 << 20


@pytest.mark.parametrize("size", [1, 100])
def test_frames_in_a_row_and_padding(size):
    assert decoded("gzip", gzip.compress(b"a") + gzip.compress(b"b") + b"\r\n\0", size) == (b"ab", True)
    assert decoded("zstd", zstandard.compress(b"a") + zstandard.compress(b"b"), size) == (b"ab", True)


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
def test_a_damaged_body_is_an_error(coding):
    with pytest.raises(ValueError, match="not valid"):
        decoded(coding, b"\xff" * 40, 100)
