"""The lessons, as data: one TOML file each, in the order of their names.

A step's `spec` is laid over its lesson's, and that over the spec with which the `example` opens; `then` is laid over
all three when the answer shows. Besides a spec's fields they may hold `walked`, the step of the stepwise path to
select, where -1 is the last. `roles` are given whole, without the noise columns.

In `text` and `answer`, `{winner.r2:4}` is a reading (see `ui/learn/readings.py`) to four decimals. They show only
while the analysis is as the step set it, apart from `view` and the fields in `free`, so they must hold whatever those
are. A `question` always shows, and so claims nothing. `veiled` names the dashboard's own sentences that would answer
it, which stay hidden until the answer shows (see `assets/learn.css`).

Links store the `name` of a lesson and of a step, so neither may change.
"""

import functools
import tomllib
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    text: str
    question: str
    answer: str
    spec: dict[str, Any] = {}
    then: dict[str, Any] = {}
    free: tuple[str, ...] = ()
    veiled: tuple[Literal["headline", "honest", "notes", "outcome", "finding"], ...] = ()


class Lesson(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    about: str
    example: str
    spec: dict[str, Any] = {}
    steps: tuple[Step, ...]


@functools.cache
def lessons() -> dict[str, Lesson]:
    written = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=lambda f: f.name)
    read = (Lesson(**tomllib.loads(file.read_text("utf-8"))) for file in written)
    return {lesson.name: lesson for lesson in read}
