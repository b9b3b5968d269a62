"""Replace the product's random ids and its log's clock, so that a seed determines which concurrent change wins."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from random import Random
from unittest import mock

_START_TIME = datetime(2030, 1, 1, tzinfo=UTC)


@contextmanager
def patch_clock(minute_count):
    class FixedClock(datetime):
        @classmethod
        def now(cls, tz=None):
            return _START_TIME + timedelta(minutes=minute_count)

    with (
        mock.patch("sensetag.store.tables.sample_table.datetime", FixedClock),
        mock.patch("sensetag.store.tables.version_table.datetime", FixedClock),
    ):
        yield


@contextmanager
def patch_ids_and_clock(step_seed):
    """The time depends only on `step_seed`, so the clock goes backwards as often as forwards."""
    random = Random(f"ids {step_seed}")
    with mock.patch("secrets.token_hex", lambda byte_count: random.randbytes(byte_count).hex()), patch_clock(step_seed):
        yield
