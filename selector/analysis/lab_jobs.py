"""The lab's simulations, as the spec asks for them."""

from collections.abc import Callable
from typing import Any

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.analysis.spec_lab import LabOptions


def method_options(lab: LabOptions) -> dict[str, Any]:
    """The arguments with which the library runs the lab's method."""
    if lab.method == "stepwise":
        return {"method": lab.method, "criterion": lab.by} | lab.model_dump(include={"direction", "enter", "stay"})
    return {"method": lab.method, "criterion": lab.criterion if lab.method == "best_subsets" else None}


def lab_job[T](analysis: Analysis, simulate: Callable[..., T]) -> Job[T]:
    lab = analysis.spec.lab
    scenario, options = lab.world.scenario, method_options(lab) | {"studies": lab.studies}
    return analysis.job(
        simulate.__name__,
        (scenario, options),
        lambda progress: simulate(scenario, progress=progress, publish=progress.publish, **options),
        of_problem=False,
    )
