"""Text in the documented encodings, however little of it shows which one it is."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointchip.errors import InputError
from jointchip.io.text import blocks

WESTERN = ["CD4+ naïve", "µ", "Müller", "é", "José", "“x”", "it’s", "a–b", "a\u00a0b", "37°C", "™"]
OTHERS = ["γH2AX", "TNF-α", "β-catenin", "−1", "细胞"]
CASES = [(word, "cp1252") for word in WESTERN] + [
    (word, encoding) for word in WESTERN + OTHERS for encoding in ("utf-8", "utf-8-sig", "utf-16")
]


def read(folder, content, *size):
    (folder / "t").write_bytes(content)
    return list(blocks(folder / "t", *size))


@pytest.mark.parametrize(("word", "encoding"), CASES)
def test_one_word_shows_the_encoding(tmp_path, word, encoding):
    for text in (word, f"sample,cell_line\ns1,{word}\n", "g\t1\t2\n" * 50_000 + f"{word}\t3\t4\n"):
        assert "".join(read(tmp_path, text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_are_whole_lines_wherever_they_are_cut(tmp_path, encoding, line_end):
    text = "gene\t1\n\n" * 9 + "naïve–\t2\n" * 9
    for size in range(20, 40):
        pieces = read(tmp_path, text.replace("\n", line_end).encode(encoding), size)
        assert "".join(pieces) == text
        assert len(pieces) > 1 and all(piece.endswith("\n") for piece in pieces)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(st.characters(exclude_categories=["C"])))
def test_utf_8_is_never_misread(tmp_path_factory, text):
    assert "".join(read(tmp_path_factory.getbasetemp(), text.encode())) == text


@pytest.mark.parametrize("content", [b"a\0b", bytes(range(256)), "é".encode() * 99 + b"\xe9"])
def test_what_is_no_text_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="not readable as text"):
        read(tmp_path, content, 64)
