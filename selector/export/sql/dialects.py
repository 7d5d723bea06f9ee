"""What differs between databases, beyond what sqlglot knows. docs/export.md says which were run."""

from dataclasses import dataclass

from selector.limits import MB
from selector.options import Dialect

_MATERIALIZED = "MATERIALIZED (\n{0}\n)"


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
    # The template of a step. Some would paste it into every use in the next, and so compute it over and over.
    step: str = "(\n{0}\n)"
    # We give GREATEST and LEAST no NULL. Told the database's own way, sqlglot writes the plain call.
    greatest_ignores_nulls: bool = False
    trims_any_of: bool = True  # else TRIM takes its characters as one string
    charset: str = ""  # without which CHAR() would give bytes


DATABASES: dict[Dialect, Database] = {
    "duckdb": Database(
        "DuckDB", "CAST({0} AS DOUBLE)", "EPOCH({0})", "CAST({0} AS TEXT)", 10_000, greatest_ignores_nulls=True
    ),
    "sqlite": Database(
        "SQLite",
        "CASE WHEN {0} GLOB '*[0-9]*' THEN CAST({0} AS REAL) END",  # else an empty string would be 0
        "ROUND((JULIANDAY({0}) - 2440587.5) * 86400, 3)",
        "CAST({0} AS TEXT)",
        2_000,
        step=_MATERIALIZED,
    ),
    "postgres": Database(
        "PostgreSQL",
        "CAST({0} AS DOUBLE PRECISION)",
        "CAST(EXTRACT(EPOCH FROM {0}) AS DOUBLE PRECISION)",
        "CAST({0} AS TEXT)",
        1_600,
        max_name_bytes=63,
        step=_MATERIALIZED,
        greatest_ignores_nulls=True,
    ),
    "mysql": Database(
        "MySQL",
        "CAST({0} AS DOUBLE)",
        "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0}) / 1e6",
        "CAST({0} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        4_096,
        max_name_bytes=256,
        step="(\n{0}\n  LIMIT 18446744073709551615\n)",  # all rows; a step with a limit is never merged
        trims_any_of=False,
        charset="utf8mb4",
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
        "Spark",
        "CAST({0} AS DOUBLE)",
        "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01', CAST({0} AS TIMESTAMP_NTZ)) / 1e6",
        "CAST({0} AS STRING)",
        10_000,
        greatest_ignores_nulls=True,
    ),
}
