import pandas as pd
import pytest


@pytest.fixture(scope="session")
def sklearn(need):
    need(module="sklearn")


@pytest.fixture(scope="session")
def cancer(sklearn):
    """The breast-cancer table, split as the textbook does it."""
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import train_test_split

    data = load_breast_cancer()
    table = pd.DataFrame(data.data, columns=data.feature_names).assign(
        diagnosis=data.target_names[data.target]
    )
    return train_test_split(table, test_size=0.2, stratify=data.target, random_state=1)
