"""Other programs' answers to the same searches."""

import hashlib
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

DRIVER = Path(__file__).with_name("search_peer.R")


@dataclass(frozen=True)
class Answer:
    seconds: float
    models: dict[frozenset[str], float]  # Each with its RSS.


@cache
def has_lmsubsets() -> bool:
    check = ["Rscript", "-e", "library(lmSubsets)"]
    return bool(shutil.which("Rscript")) and subprocess.run(check, capture_output=True, check=False).returncode == 0


def lmsubsets(table: pd.DataFrame, goal: str, n_best: int, keep_in: Path | None) -> Answer | None:
    """lmSubsets (goal "sizes") or lmSelect (goal "aic") on a table that ends with its response; None without them.

    Some runs take minutes, so `keep_in` names a folder that keeps answers for next time.
    """
    text = table.to_csv(index=False)
    with tempfile.TemporaryDirectory() as folder:
        kept = (keep_in or Path(folder)) / f"{goal}-{n_best}-{hashlib.sha256(text.encode()).hexdigest()[:16]}.tsv"
        if not kept.exists():
            if not has_lmsubsets():
                return None
            (source := Path(folder, "table.csv")).write_text(text)
            command = ["Rscript", str(DRIVER), str(source), goal, str(n_best)]
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
        seconds, *lines = kept.read_text().splitlines()
    rows = [line.split("\t") for line in lines]
    return Answer(float(seconds), {frozenset(names): float(rss) for rss, *names in rows})
