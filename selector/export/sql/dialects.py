"""What differs between databases, beyond what sqlglot knows. docs/export.md says which were run."""

from dataclasses import dataclass

from selector.limits import MB
from selector.options import Dialect


@dataclass(frozen=True)
class Database:
    title: str
    # Templates of a typed input: a double, seconds since 1970, and a string.
    number: str
    seconds: str
    text: str
    max_columns: int
    max_name_bytes: int = 0  # 0 for no limit
    max_bytes: int = 64 * MB  # ours: a longer query takes minutes to plan
    # These would paste each step into every use of it in the next, and so compute it over and over.
    needs_materializing: bool = False


DATABASES: dict[Dialect, Database] = {
    "duckdb": Database("DuckDB", "CAST({0} AS DOUBLE)", "EPOCH({0})", "CAST({0} AS TEXT)", 10_000),
    "sqlite": Database(
        "SQLite",
        "CASE WHEN {0} GLOB '*[0-9]*' THEN CAST({0} AS REAL) END",  # else an empty string would be 0
        "ROUND((JULIANDAY({0}) - 2440587.5) * 86400, 3)",
        "CAST({0} AS TEXT)",
        2_000,
        needs_materializing=True,
    ),
    "postgres": Database(
        "PostgreSQL",
        "CAST({0} AS DOUBLE PRECISION)",
        "CAST(EXTRACT(EPOCH FROM {0}) AS DOUBLE PRECISION)",
        "CAST({0} AS TEXT)",
        1_600,
        max_name_bytes=63,
        needs_materializing=True,
    ),
    "mysql": Database(
        "MySQL",
        "CAST({0} AS DOUBLE)",
        "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0}) / 1e6",
        "CAST({0} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        4_096,
        max_name_bytes=256,
    ),
    "bigquery": Database(
        "BigQuery",
        "CAST({0} AS FLOAT64)",
        "UNIX_MICROS(CAST({0} AS TIMESTAMP)) / 1e6",
        "CAST({0} AS STRING)",
        10_000,
        max_name_bytes=300,
        max_bytes=MB,
    ),
    "snowflake": Database(
        "Snowflake",
        "CAST({0} AS DOUBLE)",
        "CAST(DATE_PART(EPOCH_MILLISECOND, CAST({0} AS TIMESTAMP_NTZ)) AS DOUBLE) / 1e3",
        "CAST({0} AS VARCHAR)",
        10_000,
        max_name_bytes=255,
        max_bytes=MB,
    ),
    "spark": Database(
        "Spark", "CAST({0} AS DOUBLE)", "UNIX_MICROS(CAST({0} AS TIMESTAMP)) / 1e6", "CAST({0} AS STRING)", 10_000
    ),
}
