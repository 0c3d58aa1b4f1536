"""The spec that a table opens with."""

from selector.analysis.analysis import Analysis, Host
from selector.analysis.spec import Source, Spec
from selector.errors import InputError, quoted
from selector.tables.examples import EXAMPLES
from selector.terms.defaults import guess_response
from selector.terms.problem import Problem, one_of

HOME = Source(kind="example", id="fitness")


def example_source(name: str) -> Source:
    return Source(kind="example", id=one_of("example", name.strip()[:100], EXAMPLES))


def opening_spec(source: Source, host: Host) -> Spec:
    table = host.table(source)
    example = EXAMPLES[source.id] if source.kind == "example" else None
    response = example.response if example else guess_response(table)
    if response is None:
        raise InputError(
            f"`{source.name}` has no column of numbers that vary, so nothing can be the response. "
            f"Its columns are {quoted(table.columns)}. Use a table with a numeric outcome."
        )
    spec = Spec(source=source, response=response, roles={})
    analysis = Analysis(spec, host)
    predictors = (example and example.predictors) or analysis.defaults[0]
    if not predictors:
        Problem(analysis.rows, response)  # Says why each column is of no use.
    spec = spec.but(roles={name: "candidate" for name in table.columns if name in predictors})
    return spec.but(convention=example.convention, criterion=example.criterion) if example else spec
