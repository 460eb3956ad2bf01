# From the repository's root: docker build --file deploy/Dockerfile --tag gridhunt .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/gridhunt \
    && /opt/gridhunt/bin/pip install --no-cache-dir --constraint /source/requirements.txt /source

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin gridhunt \
    && install --directory --owner gridhunt /var/lib/gridhunt /var/cache/gridhunt
COPY --from=build /opt/gridhunt /opt/gridhunt
ENV PATH=/opt/gridhunt/bin:$PATH GRIDHUNT_HOME=/var/lib/gridhunt XDG_CACHE_HOME=/var/cache
USER 10001
EXPOSE 8000
ENTRYPOINT ["gridhunt"]
CMD ["serve", "--host", "0.0.0.0"]
