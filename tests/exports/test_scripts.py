"""Each script is run, by Python or by R, and its numbers are compared with the model's."""

import gzip
import io
import json
import os
import runpy
import subprocess
import zipfile
from contextlib import chdir

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import selector
from selector.analysis.spec import Filter
from selector.exports.files import exported
from selector.exports.recipe import recipe_for
from tests.exports.cases import awkward_table, people, program, uploaded

ENDINGS = {"python": "py", "r": "R"}
# pandas and rdata warn of their own affairs while they read these files.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells", "ignore:Missing constructor")
languages = pytest.mark.parametrize("language", ENDINGS)


def run(script):
    """The script's rows, and its estimates with their errors. SystemExit holds its message if it stops."""
    if script.suffix == ".py":
        with chdir(script.parent):
            fit = runpy.run_path(script.name)["fit"]
        return fit.nobs, np.column_stack([fit.params, fit.bse])
    code = f'source("{script.name}"); cat(nobs(fit), sprintf("%.17g", t(coef(found)[, 1:2])), file = "numbers")'
    command = [program("Rscript"), "--vanilla", "--default-packages=stats,utils", "-e", code]
    ended = subprocess.run(command, cwd=script.parent, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    if ended.returncode:
        raise SystemExit(ended.stderr)
    rows, *numbers = np.genfromtxt(script.with_name("numbers"))
    return rows, np.reshape(numbers, (-1, 2))


def assert_reproduces(script, model, tolerance=1e-7):
    rows, found = run(script)
    expected = model.coefficients[["estimate", "std_error"]].to_numpy()[np.r_[0, model.solution.kept + 1]]
    assert rows == model.problem.n
    assert found[~np.isnan(expected)] == pytest.approx(expected[~np.isnan(expected)], rel=tolerance, abs=1e-12)


@pytest.fixture
def check(tmp_path, language):
    def check(findings, from_original=True, tolerance=1e-7):
        recipe, script = recipe_for(findings, language), tmp_path / f"model.{ENDINGS[language]}"
        assert (recipe.detour is None) == from_original, recipe.detour
        data = findings.original().content if from_original else exported(findings, "model-data.csv").content
        (tmp_path / recipe.file).write_bytes(data)
        script.write_bytes(exported(findings, script.name).content)
        assert_reproduces(script, findings.model, tolerance)
        return script

    return check


def csv(table=None, **options):
    return (people() if table is None else table).to_csv(index=False, **options)


def european():
    table = people()
    table["pay"] = [f"{pay:,.2f} €".replace(",", "_").replace(".", ",").replace("_", ".") for pay in table["pay"]]
    head, *lines = csv(table, sep=";", decimal=",", date_format="%d.%m.%Y").splitlines()
    lines[20:20] = ["", head]
    return "\r\n".join(["Survey of 2021;;;;;;", "", head, *lines, "", "Source: the town hall"]).encode("cp1252")


def accounting():
    table = people().astype({"age": object})
    table["pay"] = [f"${pay:,.2f}" if pay > 0 else f"(${-pay:,.2f})" for pay in table["pay"] - 1800]
    table.loc[7, "age"] = f"{table.loc[7, 'age']}-"
    return csv(table, date_format="%m/%d/%y").encode()


def inches():
    return csv().replace("Bern", '5" pipe').encode()


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("people.csv", csv())
    return file.getvalue()


def workbook():
    with pd.ExcelWriter(file := io.BytesIO(), engine="xlsxwriter") as writer:
        people().head(9).to_excel(writer, sheet_name="Pilot", index=False)
        mixed = people().assign(town=lambda table: table["town"].map({"Århus": True, "Bern": 2.5, "Côte": "Côte"}))
        mixed.to_excel(writer, sheet_name="L'étude", index=False, startrow=3, startcol=2)
        writer.sheets["L'étude"].write(1, 2, "A title")
    return file.getvalue()


FILES = {
    "plain": (lambda: csv().encode(), {}),
    "european": (european, {}),
    "accounting": (accounting, {}),
    "utf-16": (lambda: csv(sep="\t", date_format="%d %b %Y").encode("utf-16"), {}),
    "named encoding": (
        lambda: csv().replace("Århus", "Омск").replace("ô", "o").encode("cp1251"),
        {"encoding": "cp1251"},
    ),
    "row numbers": (lambda: people().to_csv(quoting=2).encode("utf-8-sig"), {}),
    "aligned": (lambda: people().to_string(index=False).encode(), {}),
    "inches": (inches, {}),
    "timestamps": (lambda: csv(date_format="%Y-%m-%dT06:16:41Z").encode(), {}),
    "timestamps with an offset": (lambda: csv(date_format="%Y-%m-%d 06:16:41+00:00").encode(), {}),
    "milliseconds": (lambda: csv(date_format="%Y-%m-%dT06:16:41.250Z").encode(), {}),
    "gzip": (lambda: gzip.compress(csv().encode()), {}),
    "zip": (zipped, {}),
    "workbook": (workbook, {"sheet": "L'étude"}),
}


@languages
@pytest.mark.parametrize("kind", FILES)
def test_a_script_reads_the_original_file_as_selector_did(check, kind):
    content, options = FILES[kind]
    findings = uploaded(content(), options=options)
    assert findings.problem.n == 60 and findings.problem.is_date("start")
    check(findings)


@languages
@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_a_script_reads_labelled_codes(check, kind, tmp_path):
    table = people().assign(town=lambda table: pd.factorize(table["town"])[0] + 1)
    labels = {"town": {1: "North", 2: "East", 3: "Côte"}}
    getattr(pyreadstat, f"write_{kind}")(table, tmp_path / "file", variable_value_labels=labels)
    findings = uploaded((tmp_path / "file").read_bytes(), f"people.{kind}")
    assert "town[East]" in findings.model.coefficients.index
    check(findings)


@languages
@pytest.mark.parametrize("saving", ['saveRDS(d, "file")', 'other <- cars; save(d, other, file = "file")'])
def test_a_script_reads_r_files(check, saving, tmp_path):
    (tmp_path / "d.csv").write_text(csv().replace("Å", "A").replace("ô", "o"))
    code = 'd <- read.csv("d.csv", stringsAsFactors = TRUE); d$start <- as.Date(d$start); d$old <- d$age > 40;'
    subprocess.run([program("Rscript"), "-e", code + saving], cwd=tmp_path, check=True)
    check(uploaded((tmp_path / "file").read_bytes(), "people.rds", terms=("old", "pay", "town", "start")))


@languages
def test_what_plain_tools_cannot_read_comes_from_the_models_data(check, language):
    check(uploaded(people().to_parquet(), "people.parquet"), from_original=language == "python")
    check(uploaded(inches().replace("Côte".encode(), b'"Co,te"')), from_original=language == "python")
    check(uploaded(csv().encode(), terms=("age", "~noise1"), choices={"noise": {"count": 1}}), from_original=False)


@languages
@pytest.mark.parametrize("missing_as_category", [True, False])
def test_a_script_repeats_every_choice_about_the_data(check, missing_as_category):
    table = people(90).astype({"age": object, "pay": object}).assign(floor=np.resize([1, 2, 3.5, np.nan], 90))
    table.loc[[6, 41, 42], "age"], table.loc[5, "pay"], table.loc[10:18, "town"] = -99, "tbd", "?"
    table.loc[[8, 61], "spare"], table.loc[30, "weight"], table["wave"] = np.nan, 0, np.resize([1, 2, 3, 4, 5], 90)
    choices = {
        "missing_codes": ("-99", "?"),
        "types": {"pay": "number", "floor": "category"},
        "filters": {
            "start": Filter(least=18300),
            "wave": Filter(levels=("1", "2", "3", "5")),
            "pay": Filter(most=float(people(90)["pay"].nlargest(3).iloc[-1])),
        },
        "excluded_rows": (2, 77),
        "reference": {"town": "Côte"},
        "weights": "weight",
        "missing_as_category": missing_as_category,
    }
    terms = ("age", "age^2", "log(pay)", "town", "floor", "town:age")
    roles = dict.fromkeys([*terms, "spare"], "candidate")
    findings = uploaded(csv(table).encode(), terms=terms, choices=choices, roles=roles, transform="inverse_sqrt")
    assert ("town[(missing)]" in findings.model.coefficients.index) == missing_as_category
    assert {"spare", "age", "weight"} <= findings.problem.rows.lost_to.keys()
    check(findings)


@languages
@pytest.mark.parametrize(
    "terms", [(), ("town:age",), ("town", "half", "half:town", "age", "twice"), ("start", "start^2", "pay^3")]
)
def test_a_script_has_selectors_columns_whatever_the_terms(check, terms):
    table = people().assign(
        twice=lambda t: 2 * t["age"], half=lambda t: np.where(t["town"] == "Bern", "b", t.index % 2 * 7)
    )
    table["half"] = "h" + table["half"]
    roles = dict.fromkeys([*terms, "spare"], "candidate")
    check(uploaded(csv(table).encode(), terms=terms, roles=roles, hierarchy="town:age" not in terms), tolerance=1e-6)


@languages
def test_awkward_names_and_categories_stay_text(check, language, tmp_path):
    content = csv(awkward_table()).encode()
    names = selector.read_table(content).columns.drop("y").tolist()
    check(uploaded(content, 'a "b" \\c.csv', terms=(*names, "kind : class")))

    # A DataFrame can hold what no file that Selector reads does, such as a line break in a name.
    table = awkward_table().replace({"kind": {"it's": "line\nbreak"}})
    model = selector.fit(
        problem := selector.Problem(table, "y", table.columns.drop("y"), weights=np.arange(1, 71)), problem.terms
    )
    assert_reproduces(selector.Export(model).save(tmp_path / f"api.{ENDINGS[language]}"), model)


def outcomes():
    random, table = np.random.default_rng(1), people(120)
    table["ill"] = np.where(random.random(120) < table["age"] / 90, "oui", random.choice(["non", "?x"], 120))
    table["visits"] = random.negative_binomial(1, 1 / (1 + table["age"] * table["weight"] / 8))
    table["coded"], table["rare"] = np.where(table["ill"] == "oui", 1, 2), np.where(table.index < 6, "r", "s")
    table.loc[4:8, "ill"], table.loc[9, ["weight", "visits"]] = None, 0
    table.loc[:5, "coded"] = 1
    return csv(table).encode()


@languages
@pytest.mark.parametrize(
    "changes",
    [
        {"response": "ill", "family": "binomial", "event": "non"},
        {"response": "coded", "family": "binomial", "event": "1", "choices": {"weights": "weight"}},
        {"response": "visits", "family": "poisson", "exposure": "weight"},
        {"response": "visits", "family": "poisson", "scale_errors": False},
    ],
    ids=["event", "coded event", "exposure and scaled errors", "unscaled"],
)
def test_a_script_fits_the_family(check, changes):
    findings = uploaded(outcomes(), **changes)
    assert (findings.problem.dispersion > 1) == ("exposure" in changes)
    check(findings, tolerance=1e-5)


@languages
@pytest.mark.filterwarnings("ignore")
def test_a_script_reproduces_what_separation_leaves_finite(check):
    findings = uploaded(outcomes(), terms=("age", "rare"), response="coded", family="binomial")
    assert findings.model.separated == ("rare",)
    check(findings, tolerance=1e-4)


@languages
def test_a_script_stops_rather_than_differ(check, tmp_path):
    script, table = check(uploaded(csv().encode())), people()
    for changed, message in [
        (table.head(50), "Selector used 60 rows, and 50 were read"),
        (table.assign(y=table["y"] + 0.01 * (table.index == 4)), "The coefficients differ"),
        (table.assign(age=table["age"].mask(table.index == 4)), "the same file"),
    ]:
        (tmp_path / "people.csv").write_text(csv(changed))
        with pytest.raises(SystemExit, match=message):
            run(script)
    (tmp_path / "people.csv").unlink()
    with pytest.raises(SystemExit, match="There is no file"):
        run(script)


def test_the_notebook_runs_cell_by_cell(tmp_path, monkeypatch):
    findings, names = uploaded(european()), {}
    (tmp_path / "people.csv").write_bytes(european())
    monkeypatch.chdir(tmp_path)
    for cell in json.loads(exported(findings, "model.ipynb").content)["cells"]:
        if cell["cell_type"] == "code":
            exec(cell["source"], names)
    assert names["fit"].params.to_numpy() == pytest.approx(findings.model.results.params.to_numpy())


@languages
def test_from_python_a_script_starts_from_the_file_unless_its_values_were_changed(tmp_path, language):
    (file := tmp_path / "people.csv").write_text(csv(sep=";").replace(";21;", ";-99;"))
    table = selector.read_table(file, missing=["-99"]).query("age < 65")
    for data, needs_a_copy in ((table, False), (table.assign(pay=table["pay"] / 1000), True)):
        model = selector.fit(selector.Problem(data, "log(y)", ["age", "pay", "town"]), ["pay", "town"])
        export = selector.Export(model, file=file, missing=["-99"])
        assert_reproduces(export.save(tmp_path / f"model.{ENDINGS[language]}"), model)
        assert (tmp_path / "model-data.csv").exists() == needs_a_copy
