"""py3langid's model, mapped from disk instead of read into memory.

The library unpacks 68 MB of arrays and copies them, which takes half a second and 100 MB. Mapped,
only the pages that a text needs are read, and the system can drop them again.
"""

import gzip
import lzma
import math
import mmap
import shutil
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

_PACKED = "py3langid/data/model.npz.xz"
_REPACKED = "py3langid/data/model.npz.gz"


def repack_in_place(packages: Path) -> None:
    """Replace the model's xz file with gzip for the Lambda layer: 7 MB, and faster to unpack."""
    model = lzma.decompress((packages / _PACKED).read_bytes())
    (packages / _REPACKED).write_bytes(gzip.compress(model, compresslevel=6, mtime=0))
    (packages / _PACKED).unlink()


def load_identifier(packages: Path | None = None) -> Any:
    """The library's identifier. `packages` is the folder in which its model is installed."""
    from py3langid.langid import MODEL_DIR, LanguageIdentifier

    packages = packages or MODEL_DIR.parent
    in_layer = (packages / _REPACKED).exists()
    with (
        gzip.open(packages / _REPACKED) if in_layer else lzma.open(packages / _PACKED) as packed,
        TemporaryFile() as unpacked,
    ):
        shutil.copyfileobj(packed, unpacked)
        unpacked.flush()
        arrays = _mapped_arrays(unpacked)
    # These are indexed once for each byte of a text, which a memoryview does faster than numpy.
    tables = (arrays[name] for name in ("nextmove", "nextmove_row", "out_feat"))
    moves, rows, features = (memoryview(table.view("B")).cast(table.dtype.char) for table in tables)
    languages = arrays["classes"].tolist()
    return LanguageIdentifier(arrays["ptc"], arrays["pc"], languages, moves, features, tk_row=rows)


def _mapped_arrays(file: IO[bytes]) -> dict[str, Any]:
    """The arrays of an uncompressed .npz file, which `numpy.load` cannot map."""
    import numpy as np
    from numpy.lib import format as npy

    content: Any = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    arrays = {}
    for member in ZipFile(file).infolist():
        content.seek(content.find(npy.MAGIC_PREFIX, member.header_offset) + npy.MAGIC_LEN)
        shape, by_column, kind = npy.read_array_header_1_0(content)  # type: ignore[no-untyped-call]
        flat = np.frombuffer(content, kind, math.prod(shape), content.tell())
        arrays[Path(member.filename).stem] = flat.reshape(shape, order="F" if by_column else "C")
    return arrays
