"""Every step of every lesson: each figure and each claim in its words, against what the dashboard shows."""

import math

import numpy as np
from pytest import approx
from selenium.webdriver import Keys

from selector.lessons import lessons
from tests.browser.classroom import Classroom, noise_in, number, terms


def parsimony(room):
    def column(heading):
        return room.column("#sequence-table", heading)

    room.quotes("n", room.n)
    room.quotes("sequence[1].r2", column("R²")[0])
    room.claims("Living area alone", room.selected == {"Gr.Liv.Area"})
    room.reveal()
    room.quotes("sequence[5].r2", column("R²")[4])
    room.claims("R² rises at every step", (np.diff(column("R²")) > 0).all())
    room.claims("AIC and BIC fall at every step", (np.diff([column("AIC"), column("BIC")]) < 0).all())

    room.next("noise")
    room.reveal()
    room.quotes("change[6].r2", gain := np.diff(column("R²"))[4])
    room.claims("It rises again", gain > 0 and list(room.table("#sequence-table"))[-1] == "+ ~noise1")

    room.next("adjusted")
    room.reveal()
    before, after = column("Adjusted R²")[4:]
    room.quotes("sequence[5].adj_r2", before)
    room.quotes("sequence[6].adj_r2", after)
    room.quotes("n", room.n)
    room.claims("In a whisper", 0 < before - after < 0.001)

    room.next("turn")
    room.quotes("bic_price", 2 + np.diff(column("BIC") - column("AIC"))[0])
    room.reveal()
    aic, bic = np.diff([column("AIC"), column("BIC")])
    room.quotes("change[6].aic", aic[4])
    room.quotes("change[6].bic", bic[4])
    room.quotes("change[5].aic", aic[3])
    room.claims("After falling at every real predictor, both turn", max(*aic[:4], *bic[:4]) < 0 < min(aic[4], bic[4]))
    room.claims("Both are least at the model without the noise", column("AIC").argmin() == column("BIC").argmin() == 4)

    room.next("again")
    draws = []
    for _ in range(13):
        draws.append(np.diff([column("AIC"), column("BIC")])[:, 4])
        room.quotes("change[6].aic", draws[-1][0])
        room.quotes("change[6].bic", draws[-1][1])
        room.press("n")
    room.reveal()
    aic, bic = np.transpose(draws)
    room.quotes("bic_price", math.log(room.n))
    room.claims("Noise always removes a little misfit", len(set(aic)) == 13 and (aic < 2).all())
    room.claims("BIC is fooled far less often", (aic < 0).sum() >= 2 and (bic > 0).all())
    room.page.driver.execute_script("selector.act([['set_noise', 'seed', 66]])")  # The first draw that fools it.
    room.ready().claims("Both, now and then", np.diff(column("BIC"))[4] < 0)


def cp(room):
    def best_of_each_size():
        solid = room.figure("cp-plot")["data"][-1]
        return dict(zip(solid["x"], solid["y"], strict=True))

    room.quotes("n", room.n)
    room.quotes("of_size[1]", room.selected)
    room.quotes("of_size[1].r2", room.score("r2"))
    room.reveal()
    ((p, height),) = room.page.marks("cp-plot")
    room.quotes("of_size[1].p", p)
    room.quotes("of_size[1].cp", height)
    room.claims("far above the line", height > 3 * p)

    room.next("line")
    room.reveal()
    best, ((p, height),) = best_of_each_size(), room.page.marks("cp-plot")
    room.quotes("of_size[4]", room.selected)
    room.quotes("of_size[4].p", p)
    room.quotes("of_size[4].cp", height)
    room.claims("smallest model to reach the line", p == min(count for count, value in best.items() if value <= count))
    room.claims("the least Cp of all", room.selected == room.winner and height == approx(min(best.values())))
    room.claims("From there on Cp climbs again", best[5] < best[6] < best[7])

    room.next("full")
    room.reveal()
    ((p, height),) = room.page.marks("cp-plot")
    room.quotes("of_size[6].p", p)
    room.quotes("of_size[6].cp", height)
    room.claims("The one with every predictor", room.selected == set(room.page.texts("#selected-model .chip")))
    room.claims("exactly", height == approx(p))

    room.next("f-test")
    names, rows = zip(*room.table("#cp-f-table").items(), strict=True)
    by_f = [int(row["p"]) + int(row["d"]) * (row["F"] - 1) for row in rows[:-1]]
    room.claims("Cp = p + d × (F − 1)", by_f == approx([row["Cp"] for row in rows[:-1]]))
    room.reveal()
    for size in (1, 4):
        room.quotes(f"of_size[{size}]", terms(names[size]))
        room.quotes(f"omitted[{size}].f", rows[size]["F"])
    room.quotes("omitted[1].p_value", rows[1]["p-value"])
    room.claims("so it lies above", rows[1]["Cp"] > 2)
    room.claims("so it lies just below", 4.5 < rows[4]["Cp"] < 5)


def criteria(room):
    room.quotes("n", room.n)
    room.quotes("winner", by_aic := room.heatmap()[0][0])
    room.claims("the bill, and the size of the party", by_aic == {"TotBill", "Size"})
    room.claims("AIC puts", room.page.chosen("#criterion") == "AIC")
    room.reveal()
    rows = room.heatmap()
    room.quotes("winner", rows[0][0])
    room.quotes("runner_up", rows[1][0])
    room.claims("No. BIC puts", room.page.chosen("#criterion") == "BIC" and by_aic - rows[0][0] == {"Size"})
    room.claims("in every model near the top", all("TotBill" in model for model, _, _ in rows[:32]))

    room.next("penalty")
    room.quotes("bic_price", bic_price := math.log(room.n))
    aic_with_size = room.score("aic")
    room.reveal()
    reigns = room.table("#penalty-table")
    room.quotes("reign[1].lowest", switch := reigns["TotBill"]["From"])
    room.quotes("reign[2]", next(name for name, reign in reigns.items() if reign["To"] == switch))
    room.quotes("reign[1]", room.selected)
    room.claims("just how much misfit it removes", room.score("aic") - aic_with_size + 2 == approx(switch, abs=0.011))
    room.claims("only a little higher", 0 < bic_price - switch < 0.5 and room.value("#penalty") == round(bic_price, 2))

    room.next("within-2")
    first, second, *_ = rows = room.heatmap()
    for name, (model, bic, _) in {"winner": first, "runner_up": second}.items():
        room.quotes(name, model)
        room.quotes(f"{name}.bic", bic)
    room.reveal()
    room.quotes("runner_up.behind", second[1] - first[1], slack=0.01)
    room.quotes("near_best", number(room.text("#finding").split("within ")[1][0]))
    room.quotes("near_count", sum(solid for _, _, solid in rows))
    room.claims("draws those rows solid", all(solid == (bic <= first[1] + 2) for _, bic, solid in rows))

    room.next("conventions")
    r, python, sas = (room.column("#conventions-table", name) for name in ("R", "statsmodels", "SAS"))
    room.quotes("winner", next(iter(room.table("#conventions-table"))))
    for name, values in {"r": r, "statsmodels": python, "sas": sas}.items():
        room.quotes(f"aic_in[{name}]", values[0])
    room.reveal()
    room.claims("which adds 2", r - python == approx(2))
    room.claims("depends only on n", python - sas == approx(room.n * (1 + math.log(2 * math.pi))))
    room.claims("the gaps and the ranking are the same", np.diff(r) == approx(np.diff(sas)))


def stepwise(room):
    def steps():
        return [cells[1] for cells in room.page.cells("#walk-summary")][1:]

    room.quotes("n", room.n)
    entries = {name: move for name, move in room.table("#moves").items() if name.startswith("+")}
    room.claims("four ingredients", len(entries) == 4)
    room.reveal()
    room.quotes("moves[0][x4].f", entries["+ x4"]["F"])
    room.quotes("moves[0][x2].f", entries["+ x2"]["F"])
    by_f = sorted(entries, key=lambda name: -entries[name]["F"])
    room.claims("here is the largest F", by_f[0] == steps()[0] == min(entries, key=lambda name: entries[name]["p"]))
    room.claims("nearly a tie", by_f[:2] == ["+ x4", "+ x2"] and entries["+ x2"]["F"] > 0.95 * entries["+ x4"]["F"])

    room.next("removal")
    room.quotes("stage[3]", room.selected)
    room.quotes("spec.stepwise.stay", stay := room.value("#walk-stay"))
    room.claims("After three steps", "after step 3" in room.text("#step-head"))
    room.reveal()
    leaving = room.table("#moves")["− x4"]
    room.quotes("moves[3][x4].tolerance", leaving["Tolerance"])
    room.quotes("moves[3][x4].p_value", leaving["p"])
    room.quotes("end", by_sas := room.end)
    room.claims("and it leaves", leaving["p"] > stay and steps()[3] == "− x4")

    room.next("presets")
    room.quotes("spec.stepwise.enter", room.value("#walk-enter"))
    room.quotes("end", room.end)
    room.claims("SAS lets", room.page.chosen("#walk-preset") == "SAS")
    room.reveal()
    room.quotes("end", by_spss := room.end)
    room.quotes("moves[2][x2].p_value", p_value := room.table("#moves")["+ x2"]["p"])
    room.quotes("spec.stepwise.enter", enter := room.value("#walk-enter"))
    room.claims("No: it ends", room.page.chosen("#walk-preset") == "SPSS" and by_spss != by_sas)
    room.claims("x2 never enters", p_value > enter and steps() == ["+ x4", "+ x1"])

    room.next("directions")
    room.quotes("end", forward := room.end)
    room.claims("As SAS sets it", room.page.chosen("#walk-preset") == "SAS" and steps()[0] == "+ x4")
    room.reveal()
    room.quotes("end", room.end)
    room.claims("No. Backward drops x3, then x4", steps() == ["− x3", "− x4"] and room.end != forward)
    room.claims("is not even in it", "x4" not in room.end)

    room.next("all-subsets")
    room.quotes("n", room.n)
    room.quotes("model_count", 2 ** len(room.page.texts("#selected-model .chip")))
    room.claims("three answers", len({frozenset(model) for model in (by_sas, by_spss, forward)}) == 3)
    room.reveal()
    room.quotes("end", room.end)
    room.quotes("end.aicc", missed := room.score("aicc"))
    room.page.click("#finding a.model")
    room.quotes("winner", room.selected)
    room.quotes("winner.aicc", room.score("aicc"))
    room.claims("this needs a swap", len(room.selected) == len(room.end) and room.score("aicc") < missed)


def noise(room):
    def candidates():
        return room.page.texts("#selected-model .chip")

    def quotes_the_path():
        room.quotes("end.noise", len(noise_in(room.end)))
        room.quotes("spec.data.noise.count", len(noise_in(candidates())))
        room.quotes("end.r2", room.score("r2"))

    room.quotes("end", room.end)
    room.quotes("end.r2", clean_r2 := room.score("r2"))
    room.page.click("#tab-validate")
    room.page.choose("#cross-options [name=method]", "Stepwise")
    room.page.until(lambda: "stepwise" in room.ready().text("#cross-finding").lower())
    clean_honest_r2 = room.tile("honest")
    room.press("s").reveal()
    quotes_the_path()
    room.claims("R² climbs", room.score("r2") > clean_r2)

    room.next("significant")
    room.reveal()
    coefficients = room.table("#selected-model")
    luckiest = min(noise_in(coefficients), key=lambda term: coefficients[term]["p"])
    room.quotes("luckiest.term", luckiest)
    room.quotes("luckiest.p_value", coefficients[luckiest]["p"])
    room.claims("its interval excludes zero", coefficients[luckiest]["2.5%"] * coefficients[luckiest]["97.5%"] > 0)

    room.next("again")
    draws = []
    for _ in range(6):
        draws.append(room.press("n").end)
        quotes_the_path()
    room.reveal()
    room.claims("Seldom", sum(not noise_in(model) for model in draws) <= 1)
    room.claims("changes from draw to draw", len({frozenset(noise_in(model)) for model in draws}) == len(draws))
    room.claims("runtime keeps coming back", all("runtime" in model for model in draws))

    room.next("honest")
    room.quotes("end.r2", room.score("r2"))
    room.reveal()
    room.quotes("cross.honest_r2", room.tile("honest"))
    room.quotes("cross.apparent_r2", room.tile("apparent"))
    room.claims("made the predictions worse", room.tile("honest") < clean_honest_r2)
    room.claims("making the fit look better", room.tile("apparent") > clean_r2)

    room.next("defence")
    room.quotes("winner.noise", len(noise_in(room.winner)))
    room.claims("no cure", noise_in(room.winner) and room.page.chosen("#criterion") == "AIC")
    room.reveal()
    room.quotes("winner", room.winner)
    room.quotes("n", room.n)
    room.quotes("candidates", len(candidates()))
    room.claims("The noise is gone, but so are the weaker real predictors", room.winner == {"runtime"})


def guided(room):
    reading, bias = "coefficient[Bedroom.AbvGr].estimate", "bias[Bedroom.AbvGr][Gr.Liv.Area]"

    def bedroom():
        return room.table("#selected-model")["Bedroom.AbvGr"]["Estimate"]

    room.quotes(reading, alone := bedroom())
    room.claims("On its own it is", alone > 0 and room.selected == {"Bedroom.AbvGr"})
    room.claims("forced into every model", room.page.texts("#selected-model .chip:disabled") == ["Bedroom.AbvGr"])
    room.reveal()
    room.quotes(reading, bedroom())
    room.claims("It changes sign", bedroom() < 0 and room.selected == {"Bedroom.AbvGr", "Gr.Liv.Area"})

    room.next("control")
    area = room.table("#control-table")["Gr.Liv.Area"]
    room.quotes(f"{bias}.slope", area["× its slope"])
    room.quotes(f"{bias}.effect", room.table("#selected-model")["Gr.Liv.Area"]["Estimate"])
    room.reveal()
    room.quotes(f"{bias}.bias", product := area["Its effect"] * area["× its slope"])
    room.quotes(f"{bias}.estimate", alone)
    room.quotes(reading, bedroom())
    room.claims("exactly the gap", product == approx(alone - bedroom()))

    room.next("signs")
    room.quotes(reading, bedroom())
    room.claims("is flagged ⚠", bedroom() < 0 and "⚠ The winner contradicts" in room.text("#notes"))
    winner, least_bic = room.winner, room.score("bic")
    room.page.click("#notes a.model")
    agreeing, its_bic, its_bedroom = room.selected, room.score("bic"), bedroom()
    room.press("s").reveal()
    room.quotes("agreeing", agreeing)
    room.quotes("agreeing.behind", its_bic - least_bic, slack=0.01)
    room.claims("by dropping the living area", its_bedroom > 0 and winner - agreeing == {"Gr.Liv.Area"})

    room.next("haystack")
    room.quotes("winner", room.winner)
    room.reveal()
    room.quotes("haystack", len(room.page.all("#terms li.haystack")))
    room.quotes("from_haystack", " and ".join(term for term in room.page.selected_terms() if term not in winner))
    room.claims("it can only add", room.winner > winner)
    room.claims("none of the noise", not noise_in(room.winner) and noise_in(room.page.texts("#selected-model .chip")))


def influence(room):
    def rows_in(plot):
        dots = room.figure(plot)["data"][0]
        return np.array(dots["meta"]["arguments"]), np.array(dots["x"]), np.array(dots["y"]), dots["marker"]["size"]

    def liver():
        coefficient, line = room.table("#coefficients")["liver_test"], room.figure("added_variable-plot")["data"][1]
        room.quotes("coefficient[liver_test].estimate", (np.diff(line["y"]) / np.diff(line["x"]))[0])
        room.quotes("coefficient[liver_test].p_value", coefficient["p"])
        return coefficient

    room.quotes("n", room.n)
    room.quotes("winner", winner := room.winner)
    room.reveal()
    (rows, _, _, areas), picked = rows_in("influence-plot"), room.picked_row()
    room.quotes("strongest.row", rows[np.argmax(areas)])
    room.quotes("strongest.row", picked["Row"])
    for name, label in {"cooks_d": "Cook's D", "observed": "Observed", "fitted": "Fitted"}.items():
        room.quotes(f"strongest.{name}", picked[label])
    room.quotes("strongest.studentized", picked["Studentized"])

    room.next("exclude")
    room.quotes("winner", room.winner)
    room.claims("The search proved", "✓ proven" in room.text("#proof"))
    room.reveal()
    room.quotes("n", room.n)
    room.quotes("winner", room.winner)
    room.claims("it gains liver_test", room.winner == winner | {"liver_test"})
    room.claims("On the other", set(rows) - set(rows_in("diagnostic-plot")[0]) == {picked["Row"]})

    room.next("added-variable")
    room.claims("The patient is back", room.n == len(rows))
    before = liver()
    room.reveal()
    after = liver()
    room.claims("Hiding it", after["p"] < 0.05 < before["p"])
    room.claims("the slope is much the same", after["Estimate"] == approx(before["Estimate"], rel=0.1))
    room.claims("had swollen the error", before["Std. error"] > 1.2 * after["Std. error"])

    room.next("log")
    rows, fitted, residuals, _ = rows_in("residuals-plot")
    room.quotes("strongest.row", rows[abs(residuals).argmax()])
    room.claims("far to the right", fitted[abs(residuals).argmax()] > np.quantile(fitted, 0.95))
    curvature, covariance = np.polyfit(fitted, residuals, 2, cov=True)
    room.claims("They bend", curvature[0] > 2 * covariance[0, 0] ** 0.5)
    room.reveal()
    picked = room.picked_row()
    room.quotes("row[5].studentized", picked["Studentized"])
    room.quotes("row[5].cooks_d", picked["Cook's D"], slack=0.00005)
    room.claims("becomes ordinary", picked["Row"] == 5 and abs(picked["Studentized"]) < 2)

    room.next("check")
    room.quotes("winner", room.winner)
    room.quotes("n", room.n)
    room.reveal()
    room.quotes("fragile_rows", "None")
    room.claims("rests on no single patient", "Of 54 rows, removing no single one" in room.text("#fragile-rows"))


def shrinkage(room):
    def folds():
        return room.page.cells("#drawn-folds-table")

    room.quotes("winner", room.selected)
    room.quotes("winner.r2", r2 := room.score("r2"), slack=0.00005)
    room.quotes("n", n := room.n)
    room.quotes("winner.size", k := len(room.selected))
    room.reveal()
    ((_, ringed),) = room.page.marks("herzberg-plot")
    room.quotes("herzberg.random", ringed)
    room.quotes("herzberg.ratio", n / k)
    curve = room.figure("herzberg-plot")["data"][-1]
    slopes = np.diff(curve["y"]) / np.diff(curve["x"])
    room.claims("falls off a cliff to the left, and flattens", (slopes > 0).all() and slopes[0] > 100 * slopes[-1])

    room.next("fold")
    room.quotes("spec.validation.folds", number(room.text("#demo-controls span").split()[-1]))
    room.quotes("cross.first_rows", len(room.figure("drawn-folds-plot")["data"][-1]["x"]))
    room.page.click("#demo-next")
    room.claims("to hide the next", len(folds()) == 2)
    room.reveal()
    room.quotes("cross.models", different := len({cells[0] for cells in folds()}))
    room.claims("No. The", different > 1)
    _, *drawn = room.figure("drawn-folds-plot")["data"]
    observed, predicted = (np.concatenate([trace[axis] for trace in drawn]) for axis in "xy")
    room.claims("Every row has now been predicted", len(observed) == n)
    room.quotes("cross.honest_r2", clean := 1 - np.mean((observed - predicted) ** 2) / observed.var())
    room.quotes("cross.apparent_r2", r2, slack=0.00005)

    room.next("fixed")
    room.quotes("spec.data.noise.count", len(noise_in(room.page.texts("#selected-model .chip"))))
    room.quotes("winner.noise", len(noise_in(room.winner)))
    room.quotes("winner.r2", room.score("r2"))
    room.reveal()
    room.quotes("cross.fixed_r2", fixed := room.tile("fixed"))
    room.claims("the noise passes for signal", fixed > clean)
    honest = room.tile("honest")

    room.next("repeated")
    room.reveal()
    room.quotes("cross.honest_r2", honest)
    room.quotes("cross.fixed_r2", fixed)
    room.quotes("cross.models", len({cells[0] for cells in folds()}))
    room.claims("Just", honest < fixed / 2 and f"R² {honest:.3f}" in room.text("#demo-controls"))
    luck = {frozenset(noise_in(terms(cells[0]))) for cells in folds()}
    room.claims("each with its own lucky noise", all(luck) and len(luck) == len(folds()))


def beyond(room):
    room.quotes("n", room.n)
    room.quotes("candidates", candidates := len(room.page.texts("#selected-model .chip")))
    room.reveal()
    least, simplest = (terms(link.get_attribute("title")) for link in room.page.all("#lasso-finding a.model"))
    room.quotes("lasso.minimum.size", len(least))
    room.quotes("lasso.one_se", simplest)
    room.quotes("lasso.one_se.size", len(simplest))
    room.claims("within one standard error", "simplest fit within one standard error" in room.text("#lasso-finding"))

    room.next("shrunken")
    room.quotes("lasso.one_se", room.selected)
    room.reveal()
    both = room.table("#lasso-coefficients")
    room.quotes("lasso.shrunken[bp]", both["bp"]["Shrunken"])
    room.quotes("lasso.refitted[bp]", both["bp"]["Refitted"])
    room.claims("The lasso's, for every term", all(0 < both[t]["Shrunken"] / both[t]["Refitted"] < 1 for t in simplest))

    room.next("averaging")
    room.claims("by its AICc", room.page.chosen("#averaging-options [name=weights]") == "AICc")
    room.reveal()
    heaviest, weights = next(iter(room.table("#averaged-models").items()))
    room.quotes("average.heaviest", weights["Weight"])
    room.claims("No one model deserves much faith", weights["Weight"] < 0.2 and heaviest)
    plot = room.figure("importance")
    importance = dict(zip(plot["layout"]["yaxis"]["ticktext"], plot["data"][0]["x"], strict=True))
    room.quotes("average.importance[age]", importance["age"])
    room.claims("in nearly all of them", min(importance[term] for term in ("bmi", "bp", "ltg", "sex")) > 0.99)

    room.next("neighbours")
    room.reveal()
    methods = room.table("#contest-table")
    close = {"best_subsets": "Best subsets", "lasso": "Lasso", "average": "Model average"}
    for name, label in (close | {"neighbours": "Nearest neighbours"}).items():
        room.quotes(f"contest[{name}]", methods[label]["R²"])
    room.quotes("candidates", candidates)
    nearest = methods["Nearest neighbours"]
    room.claims("clearly behind", -nearest["From the leader"] > 2 * nearest["Paired SE"])
    room.claims("hardly matters", np.ptp([methods[label]["R²"] for label in close.values()]) < 0.01)


def test_every_step_of_every_lesson_is_true_of_the_screen(page):
    room = Classroom(page)
    page.click("#tab-learn").click("#lesson-parsimony")
    for place, lesson in enumerate(lessons().values()):
        (room.next if place else room.arrived)(lesson.steps[0].name)
        globals()[lesson.name](room)
    room.finish()
    assert room.visited == [step.name for lesson in lessons().values() for step in lesson.steps]


def test_a_sentence_that_answers_the_question_is_hidden_until_the_answer_shows(page):
    room = Classroom(page)
    page.click("#tab-learn").click("#lesson-cp")
    assert not room.ready().can_read("#finding a.model")
    assert room.press(Keys.PAGE_DOWN).can_read("#finding a.model")
    assert not room.press(Keys.PAGE_DOWN).can_read("#finding a.model")
    page.type("#noise-count", "1")  # The question is no longer about this analysis.
    assert room.ready().can_read("#finding a.model")
