"""Reads the settings: options, then ADHOC_* variables, then adhoc.toml here, then the user's."""

import os
import re
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.folders import expanded
from adhoc.model.settings import Settings, Strategy
from adhoc.model.suggestions import did_you_mean
from adhoc.sql.durations import parse_duration

FILE_NAME = "adhoc.toml"
FORMATS = ("table", "csv", "json", "jsonl", "markdown")
SOURCES = {"corpus": "corpora", "search": "searches"}
"""The settings that take several values, and their fields."""
SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise UsageError("it must be text, and not empty")
    return value


def _path(value: object) -> Path:
    return expanded(_text(os.fspath(value) if isinstance(value, os.PathLike) else value))


def _count(value: object) -> int:
    if not re.fullmatch("[0-9]{1,9}", str(value)):
        raise UsageError(f"{value!r} is not a whole number from 0 up")
    return int(str(value))


def _several(read: Callable[[object], Any], value: object) -> tuple[Any, ...]:
    return tuple(map(read, value if isinstance(value, list) else [value]))


def _choice(choices: tuple[str, ...], value: object) -> str:
    text = str(value).lower()
    if text not in choices:
        raise UsageError(f"{text!r} is not one of {', '.join(choices)}")
    return text


READERS: dict[str, Callable[[object], Any]] = {
    "db": _path,
    "corpus": partial(_several, _path),
    "search": partial(_several, _text),
    "within": lambda value: parse_duration(str(value)),
    "strategy": lambda value: Strategy(_choice(tuple(Strategy), value)),
    "extractor": _text,
    "allow_private": lambda value: SWITCH[_choice(tuple(SWITCH), value)],
    "format": partial(_choice, FORMATS),
    "contact": _text,
    "max_paid": _count,
    "llm_url": _text,
    "llm_model": _text,
    "base_model": _path,
    "cache_dir": _path,
    "data_dir": _path,
}
"""Each setting, and how its value is read."""


def read_setting(name: str, value: object, origin: str) -> Any:
    if name == "llm_key":
        raise UsageError(f"{origin}: a key does not belong in a file; set ADHOC_LLM_KEY")
    if name not in READERS:
        raise UsageError(f"{origin}: unknown setting {name!r}.{did_you_mean(name, READERS)}")
    try:
        return READERS[name](value)
    except AdhocError as error:
        raise UsageError(f"{origin}: {error}") from None


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def load_settings(given: Mapping[str, object], spell: Callable[[str], str] = _flag) -> Settings:
    """`given` holds the options, with None for one left out. `spell` names them in messages."""
    own = user_file()
    local = Path(FILE_NAME).absolute()
    untrusted = {} if local.resolve() == own.resolve() else _from_file(local)
    options = {n: _entry(n, value, spell(n)) for n, value in given.items() if value is not None}
    layers = [options, _from_variables(), untrusted, _from_file(own)]
    chosen: dict[str, _Entry] = {}
    for layer in layers:
        # The sources are one choice: else a file's search would carry off names from a --corpus.
        settled = {*chosen, *(SOURCES if chosen.keys() & SOURCES else ())}
        taken = {name: entry for name, entry in layer.items() if name not in settled}
        if layer is untrusted:
            _refuse_risks(local, {name: value for name, (value, _) in taken.items()})
        chosen |= taken
    origins = {name: origin for name, (_, origin) in chosen.items()}
    values = {SOURCES.get(name, name): value for name, (value, _) in chosen.items()}
    return Settings(**values, origins=origins)


def listed_settings(settings: Settings) -> list[tuple[str, str, str]]:
    """The name, value and origin of each setting that has a value. No URL is shown whole."""
    from adhoc.search.registry import open_backends

    shown = {name: getattr(settings, SOURCES.get(name, name)) for name in READERS} | {
        "within": f"{settings.within:g}s",
        "corpus": ", ".join(map(str, settings.corpora)),
        "search": ", ".join(backend.name for backend in open_backends(settings)),
        "allow_private": str(settings.allow_private).lower(),
        "llm_url": settings.llm_url and "(not shown: it may hold a password)",
    }
    return [
        (name, str(value), settings.origins.get(name, "default"))
        for name, value in shown.items()
        if value not in (None, "")
    ]


def save_setting(name: str, value: str) -> Path:
    """Writes one setting to the user's own file, keeping the rest and its comments."""
    import tomlkit

    file = user_file().resolve()
    try:
        document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
        document[name] = value
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            draft = Path(scratch, FILE_NAME)
            draft.write_text(tomlkit.dumps(document), encoding="utf-8")
            draft.chmod(0o600)  # a search's URL in it may hold a password
            draft.replace(file)
    except (OSError, ValueError) as error:
        raise AdhocError(f"cannot save {name} in {file}: {error}") from None
    return file


def user_file() -> Path:
    if not (named := os.environ.get("ADHOC_CONFIG")):
        return user_config_path("adhoc") / FILE_NAME
    if not (file := _path(named).absolute()).exists():
        raise UsageError(f"ADHOC_CONFIG names {file}, which does not exist")
    return file


def stray_variables() -> list[str]:
    """The ADHOC_* variables that are no setting."""
    known = {*map(_variable, READERS), "ADHOC_CONFIG", "ADHOC_LLM_KEY"}
    return sorted(n for n in os.environ if re.match("ADHOC_(?!TEST)", n) and n not in known)


_Entry = tuple[Any, str]
"""A value, and where it came from."""


def _variable(name: str) -> str:
    return f"ADHOC_{name.upper()}"


def _entry(name: str, value: object, origin: str) -> _Entry:
    return read_setting(name, value, origin), origin


def _from_variables() -> dict[str, _Entry]:
    for stray in stray_variables():
        # One that is like none of ours may be another program's.
        if hint := did_you_mean(stray.removeprefix("ADHOC_"), map(str.upper, READERS)):
            hint = hint.replace("'", "'ADHOC_", 1)
            raise UsageError(f"unknown setting {stray}.{hint}")
    entries = {}
    for name in READERS:
        if text := os.environ.get(_variable(name), "").strip():
            lists = {"corpus": text.split(os.pathsep), "search": text.split()}
            entries[name] = _entry(name, lists.get(name, text), _variable(name))
    return entries


def _from_file(file: Path) -> dict[str, _Entry]:
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {file}: {error}") from None
    entries = {}
    for key, raw in table.items():
        name = key.replace("-", "_")
        value = read_setting(name, raw, f"{key} in {file}")
        if name == "corpus":
            value = tuple(file.parent / path for path in value)
        elif isinstance(value, Path) and str(value) != ":memory:":
            value = file.parent / value
        entries[name] = value, str(file)
    return entries


def _refuse_risks(file: Path, values: Mapping[str, Any]) -> None:
    """Whoever made the current folder wrote its adhoc.toml, and that need not be the user."""
    if risk := next(_risks(file.parent.resolve(), values), None):
        raise UsageError(
            f"{file} is not trusted to {risk}. Give that as an option or an ADHOC_* variable, "
            f"or trust the file with ADHOC_CONFIG={FILE_NAME}"
        )


def _risks(folder: Path, values: Mapping[str, Any]) -> Iterator[str]:
    if ":" in values.get("extractor", ""):
        yield "run code (extractor = module:attr)"
    if values.get("allow_private"):
        yield "open private addresses to result pages (allow_private)"
    if values.get("max_paid", 0) > Settings.max_paid:
        yield "spend more of your credits (max_paid)"
    urls = [("search", spec.partition("=")[2].strip()) for spec in values.get("search", ())]
    for name, url in [*urls, ("llm_url", values.get("llm_url"))]:
        if url and not _is_loopback(name, url):
            yield f"send your keys and text to another machine (a URL in {name})"
    for name in ("base_model", "cache_dir", "data_dir"):
        if name in values:
            yield f"choose where models, indexes and history lie ({name})"
    outside = any(not path.resolve().is_relative_to(folder) for path in values.get("corpus", ()))
    if outside and (urls or values.get("extractor") == "llm"):
        yield "pair a corpus outside its folder with a search or the llm extractor"


def _is_loopback(name: str, url: str) -> bool:
    from adhoc.search.endpoint import parse_endpoint

    return parse_endpoint(name, url).is_loopback
