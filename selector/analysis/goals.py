"""What a model is for decides how to choose it."""

from dataclasses import dataclass

from selector.analysis.spec import CriterionName, Screen, StepwiseOptions


@dataclass(frozen=True)
class Goal:
    label: str
    criterion: CriterionName
    screen: Screen
    stepwise: StepwiseOptions
    why: str


GOALS = {
    "describe": Goal(
        "Describe",
        "adj_r2",
        "explore",
        StepwiseOptions(direction="backward", by="adj_r2"),
        "To describe these rows: best subsets by adjusted R², which keeps every term that tightens the fit.",
    ),
    "explain": Goal(
        "Explain",
        "bic",
        "explore",
        StepwiseOptions(direction="backward", by="bic"),
        "To explain: best subsets by BIC, which asks for firm evidence. Force in the controls that theory needs.",
    ),
    "predict": Goal(
        "Predict",
        "aicc",
        "explore",
        StepwiseOptions(by="aicc"),
        "To predict: best subsets by AICc, which estimates the error on new rows.",
    ),
    "mine": Goal(
        "Mine",
        "ebic",
        "stepwise",
        StepwiseOptions(direction="forward", by="ebic"),
        "To mine many candidates: forward steps by extended BIC, which charges for the size of the search.",
    ),
}
