import pickle
import subprocess
import sys
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relpredict import DataError, Featurizer, Passage, tokens
from relpredict.features import WIDTH, Features, tag_pair_column
from relpredict.tags import Tag
from relpredict.tokens import as_passages, tokenize

KINDS = ("words", "bigrams", "trigrams", "trigram_counts")


def tags(sentence, keywords=(), names=(), entities=True):
    [found] = Featurizer("bigrams", keywords, entities).tag(as_passages([sentence]), names)
    assert (found[0], found[-1]) == (Tag.START, Tag.END)
    return " ".join(tag.name.lower() for tag in found[1:-1])


def test_all_19_tags():
    found = tags(
        "Bolt Works, which she owns, was bought by Acme's US arm on 7/4/1983: "
        "all its 1,200 staff - and the tools; why?",
        ("bought by",),
        ("bolt works",),
    )
    assert found == (
        "entity comma object_pronoun person_pronoun lower comma lower keyword upper possessive "
        "upper lower preposition date colon determiner pronoun number lower dash conjunction "
        "article lower semicolon lower punctuation"
    )
    assert len(set(found.split())) == len(Tag) - 2 == 19


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Acquires it.", "keyword object_pronoun"),
        ("sold to", "keyword"),
        ("sold", "lower"),
        ("tea instead of U.S. coffee", "lower preposition upper lower"),
        ("Target targeted", "entity lower"),
    ],
)
def test_phrases_outrank_words(sentence, expected):
    assert tags(sentence, ("acquired", "sold to", ""), ("Target",)) == expected


def test_names_keep_their_tags_for_a_model_that_never_saw_an_entity():
    assert tags("Acme grew", names=("Acme",), entities=False) == "upper lower"


def test_bigrams_are_binary_and_stay_within_their_sentence():
    features = Featurizer("bigrams").transform(as_passages(["go go go go", "Now"]))
    pairs = [(Tag.START, Tag.LOWER), (Tag.LOWER, Tag.END), (Tag.LOWER, Tag.LOWER)]
    assert features.row(0).tolist() == [tag_pair_column(*pair) for pair in pairs]
    assert len(features.row(1)) == 2


def test_a_name_counts_in_the_context_too():
    passages = [
        Passage("ACME CORP news", "", "It grew."),
        Passage("", "Acme Corp fell.", "It grew."),
        Passage("", "Acme", "Corp grew."),
    ]
    assert Featurizer().transform(passages, ["Acme Corp"]).named.tolist() == [True, True, False]


texts = st.text(max_size=20) | st.sampled_from(["", ".", "sold", "to A.", "A sold to B", "\ud800"])
passages = st.builds(Passage, texts, texts, texts, st.integers(0, 10**7))


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(passages, max_size=5), st.sampled_from(KINDS))
def test_a_row_depends_on_its_passage_alone(page, kind):
    featurizer = Featurizer(kind, ("sold to",), entities=True)
    together = pickle.loads(pickle.dumps(featurizer.transform(tokenize(page), ["A"])))
    apart = Features.concatenate([featurizer.transform([p], ["A"]) for p in page[::-1]])
    apart = apart.take(range(len(page))[::-1])
    assert together.columns.tolist() == apart.columns.tolist()
    assert together.named.tolist() == apart.named.tolist()
    assert (together.columns < WIDTH).all()
    sizes = together.dot(np.ones(WIDTH, np.float32))
    assert sizes.tolist() == np.diff(apart.bounds).tolist()
    assert sizes.all()


def test_more_rows_than_32_bit_keys_can_number():
    features = Featurizer().transform([Passage("", "", "Acme grew")] * 17_000)
    assert features.row(16_999).tolist() == features.row(0).tolist()


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(tokens, "MOST_CACHED", 50)
    tokenize(as_passages(["Acme grew"]))
    tracemalloc.start()
    try:
        tokenize(as_passages([" ".join(f"w{n}" for n in range(5000)), "x" * 200_000]))
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 100_000


def test_columns_mean_what_saved_models_expect():
    """If this changes, raise model.FORMAT and train the shipped predictors again."""
    page = as_passages(["Acme's arm acquired Bolt for $3.5 million in 1999.", "It grew."])
    columns = Featurizer("words", ("acquired",)).transform(page).columns
    assert zlib.crc32(str(columns.tolist()).encode()) == 2302117416


def test_predicting_needs_numpy_alone():
    code = (
        "import sys; from relpredict import Featurizer, LinearModel, OnlineModel, Passage;"
        "Featurizer().transform([Passage('', '', 'a b')]);"
        "assert not {'sklearn', 'scipy', 'nltk', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_unknown_kind():
    with pytest.raises(DataError, match="not 'fourgrams'"):
        Featurizer("fourgrams")
