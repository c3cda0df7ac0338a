import pickle

import numpy as np
import pandas as pd
import pytest

import mcp2hdl

pytestmark = pytest.mark.usefixtures("sklearn")


def test_check_estimator(monkeypatch):
    """With a shorter search, since the checks fit some eighty times."""
    from sklearn.utils.estimator_checks import check_estimator

    monkeypatch.setattr("mcp2hdl.learning.validation._FOLDS", 2)
    monkeypatch.setattr("mcp2hdl.learning.teacher._TREES", 2)
    monkeypatch.setattr("mcp2hdl.learning.search._HALVINGS", 2)
    results = check_estimator(mcp2hdl.ThresholdClassifier(hidden=0), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_frames_pipelines_and_grid_search():
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    random = np.random.RandomState(0)
    rows = pd.DataFrame(
        {"size": random.rand(60), "colour": pd.Categorical(random.choice(["red", "blue"], 60))}
    )
    labels = np.where((rows["size"] > 0.3) & (rows["colour"] == "red"), "ripe", "raw")
    rows.loc[0, "size"] = np.nan
    grid = {"thresholdclassifier__method": ["classic", "integer"]}
    search = GridSearchCV(make_pipeline(mcp2hdl.ThresholdClassifier()), grid, cv=2).fit(rows, labels)
    best = pickle.loads(pickle.dumps(search.best_estimator_[-1]))
    assert best.method == "integer" and best.score(rows, labels) > 0.95
    assert isinstance(best.circuit_, mcp2hdl.Circuit)
    assert mcp2hdl.predict(best.spec_, rows, run=mcp2hdl.in_verilog()) == best.predict(rows).tolist()
