"""Finds a backend by the name that follows --search."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TypeGuard

from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.identity import has_email
from adhoc.model.rates import Rates
from adhoc.model.settings import Settings
from adhoc.model.suggestions import did_you_mean
from adhoc.search.protocol import SearchBackend

if TYPE_CHECKING:
    from adhoc.search.http import HttpBackend

DEFAULT_SEARCHES = ("wikipedia", "tavily")
ENTRY_POINT_GROUP = "adhoc.search"

# Named, not imported, so that a run over a corpus alone never loads httpx.
_BUILT_IN = {
    "edgar": "edgar:Edgar",
    "elasticsearch": "elastic:Elasticsearch",
    "gdelt": "gdelt:Gdelt",
    "opensearch": "elastic:OpenSearch",
    "searxng": "searxng:Searxng",
    "serper": "serper:Serper",
    "tavily": "tavily:Tavily",
    "wikipedia": "wikipedia:Wikipedia",
}


def backend_names() -> list[str]:
    """The built-in backends and those of installed packages."""
    return sorted(_BUILT_IN.keys() | _plugins().keys())


def chosen_searches(settings: Settings) -> tuple[str, ...]:
    """The searches that were given; with no source at all, the defaults."""
    if settings.searches or settings.corpora:
        return settings.searches
    return (*DEFAULT_SEARCHES, "edgar") if has_email(settings.contact) else DEFAULT_SEARCHES


def open_backends(settings: Settings, rates: Rates | None = None) -> list[SearchBackend]:
    """Each chosen search, once. A fetcher that gets the same `rates` shares their turns."""
    by_name: dict[str, dict[str, SearchBackend]] = {}
    for spec in chosen_searches(settings):
        backend, url = open_backend(spec, settings.contact, rates), spec.partition("=")[2].strip()
        # A built-in's name has all of its URL but the query, which may hold a secret.
        rest = url.partition("?")[2] if _is_built_in(backend) else url
        by_name.setdefault(backend.name, {}).setdefault(rest, backend)
    for name, namesakes in by_name.items():
        for number, backend in enumerate(list(namesakes.values())[1:], 2):
            if not _is_built_in(backend):
                raise UsageError(f"two searches call themselves {name!r}; each needs its own name")
            backend.name = f"{name} ({number})"
    return [backend for namesakes in by_name.values() for backend in namesakes.values()]


def _is_built_in(backend: SearchBackend) -> "TypeGuard[HttpBackend]":
    return type(backend).__module__.startswith("adhoc.search.backends.")


def open_backend(spec: str, contact: str = "", rates: Rates | None = None) -> SearchBackend:
    """The backend for `NAME` or `NAME=URL`. Sends nothing."""
    name, equals, url = (part.strip() for part in spec.partition("="))
    # Neither message repeats the spec, whose URL may hold a password.
    if ":" in name or "@" in name or "/" in name:
        raise UsageError("a search is NAME or NAME=URL, such as searxng=http://localhost:8888")
    if equals and not url:
        raise UsageError(f"the search {name!r} has no URL after its '='")
    target = _BUILT_IN.get(name.lower())
    if target is None:
        return _open_plugin(name, url or None)
    factory: Callable[..., SearchBackend] = resolve_name(f"adhoc.search.backends.{target}")
    return factory(url or None, contact, rates)


def _plugins() -> dict[str, Callable[[], Callable[[str | None], object]]]:
    from importlib.metadata import entry_points  # slow to import, and seldom needed

    return {point.name: point.load for point in entry_points(group=ENTRY_POINT_GROUP)}


def _open_plugin(name: str, url: str | None) -> SearchBackend:
    load = _plugins().get(name)
    if load is None:
        names = backend_names()
        hint = did_you_mean(name, names)
        raise UsageError(f"no search is called {name!r}.{hint} There are: {', '.join(names)}")
    try:
        backend = load()(url)
    except AdhocError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        cause = cause.replace(url, "URL") if url else cause
        raise UsageError(f"the search plug-in {name!r} failed to start: {cause}") from None
    if not isinstance(backend, SearchBackend):
        raise UsageError(f"the search plug-in {name!r} did not give a SearchBackend")
    return backend
