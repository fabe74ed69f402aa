import os
import signal

import pytest

from advisor.errors import NotFoundError, PassingError
from advisor.reports import downloads
from advisor.settings import Settings
from advisor.wiring import open_services


def identity(_):
    return os.getpid(), os.nice(0)


def crash(_):
    os._exit(1)


@pytest.mark.slow
async def test_work_runs_apart_at_a_lower_priority_and_outlives_a_crash():
    with open_services(Settings(), is_shared=True) as services:
        process, niceness = await services.aside.run(identity)
        assert process != os.getpid() and niceness > os.nice(0)
        os.kill(process, signal.SIGKILL)
        assert (await services.aside.run(identity))[0] != process
        with pytest.raises(PassingError, match="processo auxiliar"):
            await services.aside.run(crash)
        with pytest.raises(NotFoundError, match="an_0"):
            await services.aside.run(downloads.report, "an_0", "html")
