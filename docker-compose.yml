# A scheduler, workers, and a coordinator that learns from data.csv in the folder $DATA:
#
#   docker compose up --detach --scale worker=4
#   DATA=. docker compose run --rm coordinator
#   docker compose down
#
# The dashboard is at http://127.0.0.1:8787/status.

x-node: &node
  build: .
  init: true
  cap_drop: [ALL]

x-health: &health
  interval: 5s
  start_period: 30s

services:
  scheduler:
    <<: *node
    entrypoint: [python, -m, copulanet.workers, scheduler, /keys]
    command: [--host, scheduler, --dashboard-address, "scheduler:8787"]
    ports: ["127.0.0.1:8787:8787"]
    volumes: ["keys:/keys"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://scheduler:8787/health')"]

  worker:
    <<: *node
    entrypoint: [python, -m, copulanet.workers, worker, /keys]
    command: [--dashboard-address, "127.0.0.1:8790"]
    restart: on-failure
    scale: 2
    volumes: ["keys:/keys:ro", "kernels:/home/copulanet/kernels"]
    depends_on:
      scheduler: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8790/health')"]

  coordinator:
    <<: *node
    profiles: [run] # `up` leaves it out.
    entrypoint: [python, -m, copulanet]
    command: [learn, data.csv, -o, out, --scheduler, /keys/scheduler.json, --tls, /keys]
    environment:
      DASK_DISTRIBUTED__DASHBOARD__LINK: http://127.0.0.1:8787/status
    volumes: ["keys:/keys:ro", "${DATA:-data}:/data", "kernels:/home/copulanet/kernels"]
    depends_on:
      worker: {condition: service_healthy}

volumes:
  data: # The table, the results and the cache, unless $DATA names a folder.
  kernels:
  keys: # In memory, so that they end with the containers.
    driver_opts: {type: tmpfs, device: tmpfs, o: "uid=1000,mode=0700"}
