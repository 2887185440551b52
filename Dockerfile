# Python 3.12 is kdeps' default, so a `python` resource needs no download.
FROM python:3.12-slim AS build
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE /source/
COPY src /source/src
RUN python -m venv /opt/kdeps-test \
    && /opt/kdeps-test/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgres,mysql]" \
    && /opt/kdeps-test/bin/pip uninstall --yes pip

FROM python:3.12-slim
# git serves discovery, `base` and the git resource. None needs its Perl scripts, which would double its size.
# hadolint ignore=DL3008
RUN printf 'path-exclude=%s\n' '/usr/share/perl/*' '/usr/lib/*/perl/*' '/usr/lib/*/libperl*' \
        '/usr/share/doc/*' '/usr/share/locale/*' '/usr/share/man/*' >/etc/dpkg/dpkg.cfg.d/only-for-git \
    && apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /etc/dpkg/dpkg.cfg.d/only-for-git
# The base has no bytecode for the standard library, so every new container would compile what it imports.
RUN python -c "import compileall, re, sysconfig; \
compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2, rx=re.compile('/(site-packages|test|idlelib|lib2to3|tkinter)/'))"
COPY --from=build /opt/kdeps-test /opt/kdeps-test
COPY entrypoint.py /opt/kdeps-test/
# Last on the path, so that a resource's `python` is the plain interpreter and not our environment.
ENV PATH="${PATH}:/opt/kdeps-test/bin" PYTHONDONTWRITEBYTECODE=1
WORKDIR /github/workspace
# No shell, which would drop INPUT_FAIL-FAST. -I keeps a checkout's own json.py from replacing Python's.
ENTRYPOINT ["/opt/kdeps-test/bin/python", "-I", "-u", "/opt/kdeps-test/entrypoint.py"]
