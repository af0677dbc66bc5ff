# From the repository's root: docker build --file docker/Dockerfile --tag oceanahead .

FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/oceanahead \
    && /opt/oceanahead/bin/pip install --constraint constraints.txt '.[postgres]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home oceanahead && install --directory --owner oceanahead /data
COPY --from=build /opt/oceanahead /opt/oceanahead
# Only /data and /tmp are written, so the rest can be read-only. Without a database URL, SQLite lies in /data.
ENV PATH=/opt/oceanahead/bin:$PATH \
    XDG_DATA_HOME=/data \
    XDG_CACHE_HOME=/tmp/cache \
    MPLCONFIGDIR=/tmp/cache/matplotlib \
    NUMBA_CACHE_DIR=/tmp/cache/numba
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["oceanahead", "serve", "--host", "0.0.0.0"]
