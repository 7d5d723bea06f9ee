"""The feature blocks that several algorithms ask for. A block that finds no column of its kind adds nothing."""

from selector.model.features.base import Block
from selector.model.features.bins import BinPairs
from selector.model.features.categories import CommonCategories, OneHot
from selector.model.features.embeddings import Embeddings
from selector.model.features.interactions import Interactions
from selector.model.features.matrix import SparseFeatures
from selector.model.features.numbers import ScaledNumbers
from selector.model.features.splines import Splines
from selector.model.features.terms import CommonWords, TfIdf

FeatureSet = tuple[type[Block], ...]

PLAIN: FeatureSet = (ScaledNumbers, OneHot, Interactions, SparseFeatures, Embeddings, TfIdf)
WITH_SPLINES: FeatureSet = (ScaledNumbers, Splines, OneHot, Interactions, SparseFeatures, Embeddings, TfIdf)
WITH_BIN_PAIRS: FeatureSet = (ScaledNumbers, Splines, BinPairs, OneHot, Interactions, SparseFeatures, Embeddings, TfIdf)
NARROW: FeatureSet = (ScaledNumbers, CommonCategories, SparseFeatures, CommonWords)  # for distances and trees

MIN_SPLINE_ROWS = 1_000  # on fewer, splines cost more in noise than they gain in fit
