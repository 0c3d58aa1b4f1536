"""Parquet files."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from selector.tables.frames import standardized
from selector.tables.options import Options

_BATCH_CELLS = 1_000_000


def read_parquet(content: bytes, options: Options) -> pd.DataFrame:
    limits = options.limits
    # Spark's timestamps would be read in nanoseconds, which wrap round after the year 2262.
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
    rows, columns = file.metadata.num_rows, file.metadata.num_columns
    limits.check_shape(rows, columns)
    limits.check_cells(rows * columns)
    # The sizes that the file states leave out what its dictionaries and run lengths save.
    batches, size = [], 0
    for batch in file.iter_batches(batch_size=min(10_000, _BATCH_CELLS // max(columns, 1) + 1)):
        size += batch.nbytes
        limits.check_size(size, unpacked=True)
        batches.append(batch)
    return standardized(pa.Table.from_batches(batches, file.schema_arrow).to_pandas(), {}, [], limits)
