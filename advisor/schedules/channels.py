"""Sends notices through apprise. A channel's URL is a secret, and goes no further than here."""

import logging
import re
from typing import TYPE_CHECKING

from pydantic import SecretStr

from advisor.errors import BadInputError, PassingError
from advisor.schedules.notices import Notice

if TYPE_CHECKING:
    from apprise import NotifyBase

SEND_SECONDS = 30
# Escaping for a service's markup makes the text longer.
USABLE_LENGTH = 0.8
_LOGGERS_OF_ADDRESSES = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")


def check_channels(channels: dict[str, SecretStr]) -> None:
    for name in channels:
        _service(name, channels)


def send(notice: Notice, name: str, channels: dict[str, SecretStr]) -> None:
    """Raises PassingError if another attempt may succeed."""
    from apprise import Apprise, NotifyFormat

    service = _service(name, channels)
    # A reply that outlasts the plugin's own four seconds would count as a failure, and be resent.
    service.socket_read_timeout = max(service.socket_read_timeout, SEND_SECONDS)
    body = notice.body(int(service.body_maxlen * USABLE_LENGTH))
    result = Apprise(service).notify(
        body, notice.title, body_format=NotifyFormat.TEXT, timeout=SEND_SECONDS
    )
    if not result:
        # Of apprise's own account, which may hold the address, only an HTTP status is kept.
        said = " ".join(entry.message for entry in result.logs())
        status = re.search(r"\berror[= ]([45]\d\d)\b", said)
        cause = f"respondeu com HTTP {status[1]}" if status else "não recebeu o aviso"
        raise PassingError(f"O canal {name} {cause}.")


def _service(name: str, channels: dict[str, SecretStr]) -> "NotifyBase":
    # Loading its plugins takes a second, which a process with no channel is spared.
    from apprise import Apprise

    for library in map(logging.getLogger, _LOGGERS_OF_ADDRESSES):
        library.propagate = False
        if not library.handlers:
            library.addHandler(logging.NullHandler())
    if name not in channels:
        raise BadInputError(f"O canal {name} não está em NOTIFY_CHANNELS no worker.")
    try:
        service = Apprise.instantiate(channels[name].get_secret_value())
    except Exception:
        # A plugin's parser may raise anything, and quote the URL.
        service = None
    if service is None:
        raise BadInputError(f"O apprise não aceita a URL do canal {name}, em NOTIFY_CHANNELS.")
    return service
