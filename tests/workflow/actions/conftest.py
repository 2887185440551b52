"""Throwaway database servers, on loopback ports and in temporary folders."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager

import pytest
from support.command import free_port, need

# Neither server will run as root.
OWNER = "nobody" if os.geteuid() == 0 else None


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    return need(shutil.which(name, path=os.pathsep.join(folders)), name)


@contextmanager
def data_folder():
    with tempfile.TemporaryDirectory() as folder:
        if OWNER:
            shutil.chown(folder, OWNER)
        yield folder


def initialise(folder, *argv):
    done = subprocess.run(argv, cwd=folder, user=OWNER, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running(folder, argv, connect, stop_signal):
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(argv, cwd=folder, user=OWNER, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 90
            while not accepts(connect):
                log.seek(0)
                assert server.poll() is None, log.read()
                assert time.monotonic() < deadline, log.read()
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(stop_signal)
            server.wait()


def accepts(connect):
    try:
        connect().close()
    except Exception:
        return False
    return True


@contextmanager
def postgres_server():
    import psycopg

    port = free_port()
    url = f"postgres://shop@127.0.0.1:{port}/postgres"
    with data_folder() as folder:
        initialise(
            folder, program("initdb"), "-D", "data", "-U", "shop", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"
        )
        settings = [f"--port={port}", "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--timezone=UTC"]
        argv = [program("postgres"), "-D", "data", "-F", *settings]
        with running(folder, argv, lambda: psycopg.connect(url), signal.SIGQUIT):
            yield url


@contextmanager
def mariadb_server():
    import pymysql

    port = free_port()
    with data_folder() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        initialise(folder, program("mariadb-install-db"), *options, "--skip-test-db")
        with open(f"{folder}/start.sql", "w") as script:
            script.write("CREATE DATABASE shop CHARACTER SET utf8mb4;\n")
            script.write("GRANT ALL ON shop.* TO mysql_shop@'127.0.0.1' IDENTIFIED BY 'sample-password';\n")
        listening = [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket", "--skip-name-resolve"]
        argv = [program("mariadbd"), *options, *listening, f"--init-file={folder}/start.sql"]
        login = {"host": "127.0.0.1", "port": port, "user": "mysql_shop", "password": "sample-password"}
        with running(folder, argv, lambda: pymysql.connect(**login), signal.SIGKILL):
            yield f"mysql_shop:sample-password@tcp(127.0.0.1:{port})/shop"


@pytest.fixture(scope="session")
def postgres():
    """A URL without options."""
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def mariadb():
    """A connection string in the form of Go's driver."""
    with mariadb_server() as address:
        yield address
