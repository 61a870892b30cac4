"""Running the embedding model. This module takes 0.3 s to import, so load it through `loader`."""

import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

# These are read on import. Telemetry is on by default, and a pool of threads would only spin.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from pathrule_hooks.index.semantic.model_files import ModelFiles
from pathrule_hooks.index.text.common_words import is_common
from pathrule_hooks.index.text.languages import ENGLISH, FILLER, STOPWORDS, language_of
from pathrule_hooks.index.text.terms import stem, words_of

Numbers = NDArray[np.float32]

_MAX_TOKENS = 200
_PUNCTUATION = '.,;:!?()"`*。，'
_STORED_TYPE = np.float16
# In English, at least this share of the plain words are in the model's vocabulary.
_KNOWN_SHARE = 0.7
# The shorter stopwords, such as "in" and "do", are words of other languages too.
_ENGLISH_MARKERS = frozenset(word for word in STOPWORDS[ENGLISH] if len(word) > 2)
_COMPARISONS_KEPT = 32
# A second thread nearly halves the wait for a prompt's vector. More would be felt in a long build.
_THREADS = 2


class Model:
    """Turns text into a vector. Threads may share it."""

    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _THREADS
        # A thread that spins while it waits would take a core from the rest of the request.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3  # errors only
        self._session = onnxruntime.InferenceSession(
            files.weights, options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = tokenizers.Tokenizer.from_file(files.tokenizer).compile()
        self.pool = ThreadPoolExecutor(_THREADS)

    def matrix_of(self, vectors: Mapping[int, bytes]) -> "Matrix":
        return Matrix(self, vectors)

    def embed(self, text: str) -> bytes:
        """Return an item's vector for storing, or nothing if its text is not English."""
        if not self.is_english(text):
            return b""
        return bytes(self.vector_of(self.tokenize(text)).astype(_STORED_TYPE).tobytes())

    def tokenize(self, text: str) -> list[int]:
        text = text.encode(errors="replace").decode()  # a payload can hold lone surrogates
        truncation = tokenizers.Truncation(_MAX_TOKENS)
        return list(self._tokenizer.encode(text, padding=None, truncation=truncation).ids)

    def vector_of(self, tokens: list[int]) -> Numbers:
        """Return the mean of the tokens' vectors, at unit length. Other threads run meanwhile."""
        ids = np.array([tokens], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def is_english(self, text: str) -> bool:
        """Return whether the model knows a text's language. To it, all others look alike."""
        words = [word.strip(_PUNCTUATION) for word in text.split()]
        # Names and identifiers tell nothing. Some scripts have no capitals and no spaces.
        plain = [word for word in words if word.isalpha() and word == word.lower()]
        foreign = [word for word in plain if self._tokenizer.token_to_id(word) is None]
        if not _ENGLISH_MARKERS.isdisjoint(word.lower() for word in words):
            # The model's vocabulary lacks jargon such as "refactor". The list of common stems has
            # it, but also has much Dutch and Indonesian, so it counts only beside a marker.
            foreign = [word for word in foreign if not _is_common_word(word)]
        letters = [letter for letter in text if letter.isalpha()]
        return (
            len(foreign) <= max((1 - _KNOWN_SHARE) * len(plain), 1)
            and sum(map(str.isascii, letters)) > 0.9 * len(letters)
            and language_of(words_of(text)) == ENGLISH
        )


class Matrix:
    """Items' vectors, to compare with a text. Threads may share it."""

    def __init__(self, model: Model, vectors: Mapping[int, bytes]) -> None:
        self._model = model
        self._items = np.array(list(vectors))
        self._row_of = {item: row for row, item in enumerate(vectors)}
        stored = np.frombuffer(b"".join(vectors.values()), _STORED_TYPE)
        self._rows = stored.astype(np.float32).reshape(len(vectors), -1)
        self._comparisons: dict[str, Future[Numbers | None]] = {}

    def compare(self, text: str) -> Future[Numbers | None]:
        """Start to work out each row's cosine with a text, on another thread."""
        comparisons = self._comparisons
        if text not in comparisons:
            if len(comparisons) >= _COMPARISONS_KEPT:
                comparisons = self._comparisons = {}
            wanted = _without_filler(text) if self._model.is_english(text) else ""
            tokens = self._model.tokenize(wanted) if wanted else []
            comparisons[text] = self._model.pool.submit(self._all_cosines, tokens)
        return comparisons[text]

    def cosines(self, text: str, items: Iterable[int], least: float) -> dict[int, float]:
        """Return, by id, a text's cosine with these items and with all that reach `least`."""
        cosines = self.compare(text).result()
        if cosines is None:
            return {}
        is_wanted = cosines >= least
        is_wanted[[self._row_of[item] for item in items if item in self._row_of]] = True
        return dict(zip(self._items[is_wanted].tolist(), cosines[is_wanted].tolist(), strict=True))

    def _all_cosines(self, tokens: list[int]) -> Numbers | None:
        # Rounding hides the order of the additions.
        return (self._rows @ self._model.vector_of(tokens)).round(4) if tokens else None


def _without_filler(prompt: str) -> str:
    """Return a prompt without its filler, which is a third of the model's work and adds nothing."""
    words = (word.strip(_PUNCTUATION) for word in prompt.split())
    return " ".join(w for w in words if not FILLER.issuperset(re.findall(r"\w+", w.lower())))


def _is_common_word(word: str) -> bool:
    return word.isascii() and is_common(stem(word, ENGLISH))
