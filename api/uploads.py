import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile


@contextmanager
def on_disk(upload: UploadFile) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "enviado")
        with path.open("wb") as copy:
            shutil.copyfileobj(upload.file, copy)
        yield path
