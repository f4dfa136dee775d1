"""Other tools' files of word vectors, read as streams so that their size does not matter."""

import gzip
import zlib
from io import BufferedReader
from pathlib import Path
from typing import Final

from chartmark.core import InputError
from chartmark.embeddings.foreign.fasttext import MAGIC, read_fasttext
from chartmark.embeddings.foreign.kept import UnreadableError
from chartmark.embeddings.foreign.word2vec import read_word2vec
from chartmark.embeddings.vectors import Vectors

_BUFFER: Final = 1 << 20
_REFUSED: Final[dict[bytes | tuple[bytes, ...], tuple[str, str]]] = {
    b"\x80": (
        "This is a pickle, which is never opened because it could run code",
        "If it is your own gensim model, export it with save_word2vec_format",
    ),
    (b"PK\x03\x04", b"BZh9", b"\xfd7zXZ"): ("This is an archive", "Unpack it first"),
    (b"\xff\xfe", b"\xfe\xff"): ("This is UTF-16 text", "Save it as UTF-8"),
}


def read_foreign(path: Path) -> Vectors:
    """The commonest words of a word2vec, GloVe or fastText file, which may be gzipped."""
    opened = gzip.GzipFile(path) if path.suffix.lower() == ".gz" else path.open("rb", buffering=0)
    stream: BufferedReader = BufferedReader(opened, _BUFFER)
    try:
        with stream:
            head = stream.peek()
            for marks, (cause, remedy) in _REFUSED.items():
                if head.startswith(marks):
                    raise InputError(path, None, cause, remedy)
            return (read_fasttext if head.startswith(MAGIC) else read_word2vec)(stream)
    except UnreadableError as fault:
        raise InputError(path, fault.line, fault.cause, fault.remedy) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        cause = "This file is damaged or ends too soon"
        raise InputError(path, None, cause, "Copy or download it again") from None
