"""The real result among those of the responses that no candidate bears on."""

import numpy as np

from selector.figures.theme import PALE, STRONG, Figure, axis, figure, line, note, values
from selector.validation.luck import TIE, LuckTest
from selector.validation.wording import wording_of

BINS = 50


def luck_plot(test: LuckTest) -> Figure:
    draws = f"{wording_of(test.problem).draw}s"
    top = max(test.observed, test.shuffled.max()) or 1
    edges, as_good = np.linspace(0, top, BINS + 1), test.shuffled >= test.observed - TIE
    counts = [np.histogram(part, edges)[0] for part in (test.shuffled[~as_good], test.shuffled[as_good])]
    bars = [
        {
            "type": "bar",
            "x": values((edges[:-1] + edges[1:]) / 2),
            "y": values(count),
            "width": 0.92 * edges[1],
            "marker": {"color": colour},
            "hovertemplate": f"%{{y}} {draws} near %{{x:.3f}}<extra></extra>",
        }
        for count, colour in zip(counts, (PALE, STRONG), strict=True)
    ]
    height = 1.12 * (counts[0] + counts[1]).max()
    side = {"xanchor": "right", "xshift": -4} if test.observed > top / 2 else {"xanchor": "left", "xshift": 4}
    label = note(f"<b>The real response, {test.observed:.3f}</b>", test.observed, height, yanchor="top", **side)
    labels = [label | {"font": {"size": 12}}]
    if empty := int(np.sum(test.shuffled <= TIE)):
        words = f"The search found nothing in {empty:,}"
        labels.append(note(words, 0, 1, yref="paper", xanchor="left", yanchor="bottom"))
    title = f"{test.statistic[0].upper()}{test.statistic[1:]} of the chosen model"
    return figure(
        [*bars, line([test.observed] * 2, [0, height], STRONG, "solid")],
        xaxis=axis(title, [-0.02 * top, 1.03 * top], showgrid=False),
        yaxis=axis(draws.capitalize(), [0, height]),
        annotations=labels,
        barmode="stack",
        margin={"l": 48, "r": 10, "t": 18, "b": 36},
    )
