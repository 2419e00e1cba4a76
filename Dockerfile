FROM python:3.14-slim

COPY pyproject.toml README.md LICENSE /src/
COPY copulanet /src/copulanet
RUN pip install --no-cache-dir /src \
    && useradd --create-home --uid 1000 copulanet \
    && install -d -o copulanet -m 700 /data /keys /home/copulanet/kernels

USER copulanet
ENV NUMBA_CACHE_DIR=/home/copulanet/kernels
WORKDIR /data
ENTRYPOINT ["python", "-m", "copulanet"]
