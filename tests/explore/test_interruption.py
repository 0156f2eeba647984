"""A cancelled job ends with Cancelled, wherever the request finds it."""

import signal
import time

import pytest
from pydantic import BaseModel, TypeAdapter, field_serializer

from rlcore.explore.interruption import Cancelled, Interruption


@pytest.fixture
def interruption():
    handler = signal.getsignal(signal.SIGALRM)
    yield Interruption()
    signal.signal(signal.SIGALRM, handler)


def work(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


@pytest.mark.parametrize(
    "dump",
    [BaseModel.model_dump, BaseModel.model_dump_json, lambda one: TypeAdapter(type(one)).dump_python(one)],
)
def test_it_waits_until_pydantic_has_serialized(interruption, dump):
    finished = []

    class Settings(BaseModel):
        alpha: float = 0.5

        @field_serializer("alpha")
        def _write(self, alpha):
            interruption.ask()
            work(0.05)
            return alpha

    with pytest.raises(Cancelled), interruption.allowed():
        finished.append(dump(Settings()))
        work(60)
    assert len(finished) == 1


def test_code_that_raises_another_error_in_its_place_is_cancelled_too(interruption):
    with pytest.raises(Cancelled), interruption.allowed():
        try:
            interruption.ask()
            work(60)
        except BaseException as error:
            raise RuntimeError("a library's own error") from error


def test_an_error_of_a_job_that_is_still_wanted_passes(interruption):
    with pytest.raises(RuntimeError), interruption.allowed():
        raise RuntimeError("a mistake")
