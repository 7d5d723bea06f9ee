"""Features that a model must make without scikit-learn agree with scikit-learn's."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import OneHotEncoder, SplineTransformer
from support import messages, training_set

from selector.model.columns.column import Column
from selector.model.columns.values import Categorical
from selector.model.features.categories import OneHot
from selector.model.features.numbers import NumberScaler
from selector.model.features.registry import fit_blocks, fit_encoders
from selector.model.features.splines import Splines
from selector.model.features.terms import TermCounter, TfIdf
from selector.model.features.union import FeatureUnion
from selector.model.features.vocabulary import Vocabulary

DOCUMENTS = list(dict.fromkeys(messages(120)["message"]))
DOCUMENTS += ["refunds refunded parcels", "parcels delay delays delays", "charged charges"]


def columns_as_a_set(matrix):
    """Terms are numbered in another order than scikit-learn's, and n-grams are hashed."""
    return sorted(map(tuple, sparse.csr_array(matrix).toarray().T.tolist()))


@pytest.fixture(scope="module")
def text():
    return training_set(np.arange(len(DOCUMENTS)) % 2, texts=[DOCUMENTS])


@pytest.mark.parametrize("min_df", [1, 2])
def test_terms_are_those_of_count_vectorizer(min_df):
    vocabulary, counts = Vocabulary.fit_transform(DOCUMENTS, 100_000, min_df)
    n_words, first_ngram = len(vocabulary.words), vocabulary.first_ngram
    assert (counts[:, :n_words] != CountVectorizer(vocabulary=vocabulary.words).transform(DOCUMENTS)).nnz == 0
    pairs = CountVectorizer(ngram_range=(2, 2), min_df=min_df).fit_transform(DOCUMENTS)
    assert columns_as_a_set(counts[:, n_words:first_ngram]) == columns_as_a_set(pairs)
    in_two_words = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=min_df).fit(vocabulary.words)
    assert columns_as_a_set(counts[:, first_ngram:]) == columns_as_a_set(in_two_words.transform(DOCUMENTS))
    assert (vocabulary.transform(DOCUMENTS) != counts).nnz == 0


def test_tf_idf_is_that_of_tfidf_transformer_for_words_and_for_ngrams(text):
    (vocabulary,), (counts,) = text.X.encoders[TermCounter].vocabularies, text.X[TermCounter]
    ours = text.blocks[TfIdf].transform(text.X)
    for terms in (slice(vocabulary.first_ngram), slice(vocabulary.first_ngram, None)):
        expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, terms])
        np.testing.assert_allclose(ours[:, terms].toarray(), expected.toarray(), atol=1e-6)


def test_splines_are_those_of_spline_transformer():
    random = np.random.default_rng(0)
    data = training_set(np.arange(3_000) % 2, numbers=[random.normal(size=3_000), random.integers(5, size=3_000) * 1.0])
    new = data.X.encoders.transform([random.normal(0, 3, 200), random.uniform(-2, 7, 200)])
    expected = [
        SplineTransformer(degree=1, knots=knots[:, None].astype(float)).fit_transform(new[NumberScaler][:, [column]])
        for column, knots in enumerate(data.blocks[Splines].state.knots)
    ]
    np.testing.assert_allclose(data.features((Splines,)).transform(new).toarray(), np.hstack(expected), atol=1e-5)


def test_categories_are_those_of_one_hot_encoder():
    names = [f"v{i}" for i in range(60)]
    seen = Categorical(np.append(np.arange(50), np.arange(30).repeat(np.arange(30) + 1)), names[:50])
    X = fit_encoders([Column("c", "category", "")], [seen], 2)
    new = Categorical(np.arange(60), names)
    ours = FeatureUnion([(fit_blocks(X, len(X))[OneHot], 1.0)], X.encoders).transform(X.encoders.transform([new]))
    encoder = OneHotEncoder(min_frequency=2, handle_unknown="infrequent_if_exist").fit(np.c_[seen.strings()])
    assert columns_as_a_set(ours) == columns_as_a_set(encoder.transform(np.c_[names]))
