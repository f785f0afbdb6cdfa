"""Predicts which text a slow relation extractor will find facts in.

Names are imported on first use, because scikit-learn and nltk take a second each and a saved
model needs neither.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relpredict.errors import DataError, ModelFileError
    from relpredict.estimators import ChainNaiveBayes, RankingSVM, RelationPredictor
    from relpredict.features import Featurizer
    from relpredict.keywords import rank_phrases
    from relpredict.model import LinearModel
    from relpredict.online import OnlineModel
    from relpredict.tokens import Passage

__all__ = [
    "ChainNaiveBayes",
    "DataError",
    "Featurizer",
    "LinearModel",
    "ModelFileError",
    "OnlineModel",
    "Passage",
    "RankingSVM",
    "RelationPredictor",
    "rank_phrases",
]
_HOMES = {
    "ChainNaiveBayes": "estimators",
    "DataError": "errors",
    "Featurizer": "features",
    "LinearModel": "model",
    "ModelFileError": "errors",
    "OnlineModel": "online",
    "Passage": "tokens",
    "RankingSVM": "estimators",
    "RelationPredictor": "estimators",
    "rank_phrases": "keywords",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'relpredict' has no attribute {name!r}")
    return getattr(import_module(f"relpredict.{_HOMES[name]}"), name)
