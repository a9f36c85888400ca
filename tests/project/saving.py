"""A trip through the codec, and a comparison of all that went in with all that came out."""

import json
from dataclasses import is_dataclass

import numpy as np

from foldwise.project.codec import Decoder, Encoder, saved_fields
from foldwise.project.definitions import NAMED


def reopened(record, change=lambda document: document):
    encoder = Encoder(NAMED)
    document = json.loads(json.dumps(encoder.document(record), allow_nan=False))
    pools = {pool: np.concatenate([array.ravel() for array in own]) for pool, own in encoder.pools.items()}
    return Decoder(change(document), pools, NAMED).root(type(record))


def assert_same(after, before, path="", skip=()):
    """Field by field and number by number, but for the fields named in `skip`."""
    if after is before:
        return
    if is_dataclass(before):
        assert type(after) is type(before), path
        for name in saved_fields(type(before)).keys() - set(skip):
            assert_same(getattr(after, name), getattr(before, name), f"{path}.{name}", skip)
    elif isinstance(before, dict):
        assert_same(tuple(after.items()), tuple(before.items()), path, skip)
    elif isinstance(before, tuple | list):
        assert len(after) == len(before), path
        for one, other in zip(after, before):
            assert_same(one, other, path, skip)
    elif isinstance(before, np.ndarray):
        assert after.dtype == before.dtype and np.array_equal(after, before, equal_nan=True), path
    else:
        assert after == before or (after != after and before != before), path
