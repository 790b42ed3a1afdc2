"""Keeping a source's header, such as COCO's categories, when an operation drops pictures."""

import numpy as np

from rrcdata.core.headers import has_headers, with_headers_of
from rrcdata.files.spool import Spool


def with_headers(result: Spool, source: Spool) -> Spool:
    """The pictures that carried a header may all have gone."""
    if not source.profile.extras or not any(has_headers(batch.pictures) for batch in source):
        return result
    (completed,) = with_headers_of(source.without_regions(), [result.without_regions()])
    columns = (completed.pictures.extra[rows] for rows in result.per_batch(np.arange(len(completed.pictures))))
    return Spool(batch.with_pictures(extra=column) for batch, column in zip(result, columns, strict=True))
