import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

from selector.importing import late


def test_two_threads_can_enter_one_package_by_different_modules(tmp_path, monkeypatch):
    """As a server's first request and its background loading do, with statsmodels."""
    (package := tmp_path / "slow_package").mkdir()
    (package / "child.py").write_text("ANSWER = 42")
    (package / "__init__.py").write_text(
        "import cue, time; cue.begun.set(); time.sleep(0.2); from .child import ANSWER"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "cue", cue := types.SimpleNamespace(begun=threading.Event()))
    with ThreadPoolExecutor(1) as pool:
        parent = pool.submit(late, "slow_package")
        assert cue.begun.wait(10)
        assert late("slow_package.child").ANSWER == parent.result().ANSWER == 42
