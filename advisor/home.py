"""Whether the home can take what is about to be written in it."""

import errno
import shutil
import tempfile
from pathlib import Path

from advisor.errors import UnavailableError

# Temporal can neither start nor log why on less.
LEAST_FREE_MB = 16
_CAUSES = {
    errno.ENOSPC: "o disco está cheio",
    errno.EDQUOT: "a cota de disco acabou",
    errno.EFBIG: "o limite de tamanho de arquivo foi atingido, como em um disco cheio",
    errno.EROFS: "o disco é só de leitura",
    errno.EACCES: "falta permissão",
    errno.EPERM: "falta permissão",
    errno.ENOENT: "o caminho não existe",
    errno.EISDIR: "é uma pasta",
    errno.ENOTDIR: "uma parte do caminho não é uma pasta",
    errno.EEXIST: "já existe um arquivo com esse nome",
    errno.ENAMETOOLONG: "o nome é longo demais",
}


def check_home(home: Path) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise UnavailableError(
            f"Não é possível gravar em {home} (ADVISOR_HOME): {file_cause(error)}."
        ) from error


def check_room(home: Path) -> None:
    if shutil.disk_usage(home).free < LEAST_FREE_MB * 2**20:
        raise UnavailableError(
            f"O disco de {home} (ADVISOR_HOME) está cheio: libere ao menos {LEAST_FREE_MB} MB."
        )


def file_cause(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)
