"""With groups or an order in time, every export has the errors that the model has."""

import runpy
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

import selector
from benchmarks.coverage import TERMS, grouped, series
from selector.analysis.spec_validation import ValidationOptions
from selector.exports.files import exported
from tests.exports.cases import uploaded
from tests.exports.test_scripts import assert_reproduces, languages

RANDOM = np.random.default_rng(0)
SUBJECTS = grouped(RANDOM, 12, 0.05).assign(
    unit=lambda table: "it's \"" + table["unit"].astype(str), w=lambda t: 1 + t.index % 3
)
DAYS = series(RANDOM, 600, 0.8, each=2, family="poisson").sample(frac=1, random_state=0)
CASES = {
    "weighted groups, one treated": (SUBJECTS, {"weights": "w"}, {"groups": "unit"}),
    "logistic, labels given": (grouped(RANDOM, 600, family="binomial"), {}, {"groups": "labels"}),
    "counts by date": (
        DAYS.assign(time=pd.to_datetime(DAYS["time"], unit="D")),
        {"family": "poisson"},
        {"order": "time"},
    ),
    "rows in order": (series(RANDOM, 60, 0.8), {}, {"order": True}),
}


@languages
@pytest.mark.parametrize("case", CASES)
def test_scripts_work_out_the_same_errors(case, language, tmp_path):
    data, options, given = CASES[case]
    data.to_csv(file := tmp_path / "table.csv", index=False)
    problem = selector.Problem(selector.read_table(file), "y", TERMS, **options)
    has_labels = given.get("groups") == "labels"
    model = selector.fit(problem, TERMS, **({"groups": data["unit"].to_numpy()} if has_labels else given))
    script = selector.Export(model, file=file).save(tmp_path / {"python": "model.py", "r": "model.R"}[language])
    assert (tmp_path / "model-data.csv").exists() == has_labels
    if language == "r":
        assert_reproduces(script, model, 1e-6)
        return
    with chdir(tmp_path):
        found = runpy.run_path(script.name)["found"]
    assert found.to_numpy() == pytest.approx(model.coefficients[found.columns].to_numpy(), rel=1e-5, nan_ok=True)


def findings_on(data):
    options = ValidationOptions(scheme="grouped", column="unit")
    return uploaded(data.to_csv(index=False).encode(), terms=tuple(TERMS), validation=options)


def test_the_report_and_the_tables_name_the_errors():
    findings = findings_on(SUBJECTS)
    report = exported(findings, "report.html").content.decode()
    assert "(12 groups), with the CR2 correction" in report and "Seq. F" not in report
    for table in ("coefficients.csv", "anova.csv"):
        assert "clustered by unit" in exported(findings, table).content.decode()


def test_without_errors_there_is_a_report_but_no_script():
    findings = findings_on(SUBJECTS.assign(unit=SUBJECTS["unit"].mask(SUBJECTS.index == 3)))
    assert "We give no standard errors" in exported(findings, "report.html").content.decode()
    with pytest.raises(selector.InputError, match="`unit` is missing in row 4"):
        exported(findings, "model.R")
