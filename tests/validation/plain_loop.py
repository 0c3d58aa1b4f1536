"""Selection and prediction by statsmodels alone, one fit at a time, to hold the fast code to."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import statsmodels.api as sm


def columns(rows, terms, train, weights):
    """Dummies for the training rows' categories; any other category gets their weighted average."""
    parts = [np.ones((len(rows), 1))]
    for term in terms:
        if pd.api.types.is_numeric_dtype(train[term]):
            parts.append(rows[[term]].to_numpy(float))
            continue
        levels = sorted(set(train[term]))
        dummies, seen = (np.array([frame[term] == level for level in levels], float).T for frame in (rows, train))
        dummies[~rows[term].isin(levels).to_numpy()] = np.average(seen, axis=0, weights=weights)
        parts.append(dummies[:, 1:])
    return np.hstack(parts)


class Plain:
    def __init__(self, train, terms, weights=None):
        self.train, self.terms = train, tuple(terms)
        self.weights = np.ones(len(train)) if weights is None else train[weights].to_numpy()
        self.results = sm.WLS(train["y"].to_numpy(), columns(train, terms, train, self.weights), self.weights).fit()

    def predict(self, rows):
        return self.results.predict(columns(rows, self.terms, self.train, self.weights))


def every_fit(train, terms, weights=None, forced=()):
    subsets = (subset for size in range(len(terms) + 1) for subset in combinations(terms, size))
    return [Plain(train, subset, weights) for subset in subsets if set(forced) <= set(subset)]


def best_fit(train, terms, criterion="bic", weights=None, forced=()):
    fits = every_fit(train, terms, weights, forced)
    full, n = fits[-1].results, len(train)

    def loss(fit):
        results, size = fit.results, fit.results.df_model
        return {
            "aic": lambda: results.aic,
            "bic": lambda: results.bic,
            "cp": lambda: results.ssr / full.scale + 2 * size,
            "aicc": lambda: results.aic + 2 * (size + 2) * (size + 3) / (n - size - 3),
            "ebic": lambda: results.bic + 2 * np.log(math.comb(int(full.df_model), int(size))),
            "press": lambda: np.sum(
                sm.OLS(results.model.wendog, results.model.wexog).fit().get_influence().resid_press ** 2
            ),
        }[criterion]()

    return min(fits, key=loss)


def forward_fit(train, terms, enter):
    fit = Plain(train, ())
    while rest := [term for term in terms if term not in fit.terms]:
        larger = [Plain(train, [t for t in terms if t in (*fit.terms, term)]) for term in rest]
        p_values = [other.results.compare_f_test(fit.results)[1] for other in larger]
        if min(p_values) > enter:
            break
        fit = larger[np.argmin(p_values)]
    return fit


def held_out(data, labels, learn):
    predicted = np.empty(len(data))
    for label in set(labels):
        predicted[labels == label] = learn(data[labels != label]).predict(data[labels == label])
    return predicted


def r2(y, predicted, weights=None):
    return 1 - np.average((y - predicted) ** 2, weights=weights) / np.cov(y, aweights=weights, bias=True)


def table(seed=0, n=48):
    """`g` has a category in one row only, which is also its reference level."""
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(n, 3)) + np.array([0, 5, -3]), columns=list("abc"))
    data["g"] = ["A", *random.choice(list("PQR"), n - 1)]
    data["w"] = random.uniform(0.5, 3, n)
    return data.assign(y=data.a + 0.35 * data.b + 1.5 * (data.g == "Q") + random.normal(size=n))


TERMS = list("abcg")
