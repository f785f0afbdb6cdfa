from adhoc.model.settings import Settings as Options
from adhoc.model.settings import Strategy

__all__ = ["Options", "Strategy"]
