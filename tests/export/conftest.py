import glob
import os
import shutil
import subprocess
import tempfile

import pytest


@pytest.fixture(scope="session")
def postgres():
    """A server of our own, on a Unix socket. Under .ci/run, which sets NEEDS_POSTGRES, it is never skipped."""
    initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    if not initdb and not os.environ.get("NEEDS_POSTGRES"):
        pytest.skip("needs PostgreSQL's initdb")
    import psycopg

    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [
                os.path.join(os.path.dirname(os.path.realpath(initdb)), program),
                "-D",
                f"{folder}/data",
                *arguments,
            ]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run(
            "pg_ctl", "--wait", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses='' -c fsync=off", "start"
        )
        try:
            with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


@pytest.fixture(params=["duckdb", "sqlite", "postgres", "onnx"])
def target(request):
    """Its name, and for PostgreSQL the connection."""
    return request.param, request.getfixturevalue("postgres") if request.param == "postgres" else None
