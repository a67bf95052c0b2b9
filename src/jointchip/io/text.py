"""Text files, compressed or not, in the encodings that editors and spreadsheets write."""

import codecs
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from isal import isal_zlib
from xopen import xopen

from jointchip.errors import InputError
from jointchip.limits import MAX_TEXT_LINE

_ENCODINGS = {"cp1252", "utf-8", "utf-8-sig", "utf-16"}
_BLOCK_BYTES = MAX_TEXT_LINE  # so that only a block's last line can be too long


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Turns a failure to read or unpack `path` into a message."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{path}: not readable as text. Save it as plain text in UTF-8.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except (OSError, EOFError, zlib.error, isal_zlib.error, lzma.LZMAError) as error:  # type: ignore[misc]
        raise InputError(f"{path}: truncated or damaged ({error}). Copy or download it again.") from None


def _decoder(sample: bytes) -> codecs.IncrementalDecoder:
    import chardet  # most files are ASCII, and need not wait for it

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample))["encoding"]
    if encoding is None:
        raise UnicodeError
    return codecs.getincrementaldecoder(encoding)()


def _as_utf8(path: str | Path, size: int) -> Iterator[bytes]:
    """The file in pieces. The first that is not ASCII shows the encoding, however late it comes."""
    decoder = None
    with reading(path), xopen(path, "rb", threads=0) as file:
        while piece := file.read(size):
            if decoder is None and not piece.isascii():
                # A sample must not end inside a character, nor seem to, as a last é in Windows-1252 does.
                rest = file.readline(size)
                decoder = _decoder(piece + (rest or b"\n\n"))
                piece += rest
            piece = decoder.decode(piece).encode() if decoder else piece
            if b"\0" in piece:
                raise UnicodeError
            yield piece
        if decoder:
            decoder.decode(b"", final=True)


def utf8_blocks(path: str | Path, size: int = _BLOCK_BYTES) -> Iterator[bytes]:
    """The file as UTF-8 in pieces of whole lines, with line ends as \\n."""
    block, after_return = b"", False
    for piece in _as_utf8(path, size):
        if after_return:  # the two halves of one line end
            piece = piece.removeprefix(b"\n")
        after_return = piece.endswith(b"\r")
        if b"\r" in piece:
            piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not block:
            block = piece
            continue
        # This piece's start completes the last line of the block before it.
        rest, line_end, further = piece.partition(b"\n")
        if len(block) - block.rfind(b"\n") - 1 + len(rest) > MAX_TEXT_LINE:
            raise InputError(f"{path}: a line is longer than {MAX_TEXT_LINE:,} characters. Check the file.")
        block += rest + line_end
        if line_end:
            yield block
            block = further
    if block:
        yield block


def blocks(path: str | Path, size: int = _BLOCK_BYTES) -> Iterator[str]:
    """The same pieces as text."""
    return (block.decode() for block in utf8_blocks(path, size))
