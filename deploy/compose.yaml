# Set REDIS_PASSWORD, GRIDHUNT_TOKEN and GRAFANA_PASSWORD, then: docker compose up --build --detach --scale worker=4
name: gridhunt

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-gridhunt: &gridhunt
  <<: *service
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  depends_on: [redis]

x-redis-url: &redis-url redis://:${REDIS_PASSWORD:?set it to letters and digits}@redis:6379/0

services:
  redis:
    <<: *service
    image: redis:7
    # It only carries messages, so it keeps nothing on disk.
    # The password comes by standard input, since any user of the host can list a container's arguments.
    command:
      - sh
      - -c
      - |
        exec docker-entrypoint.sh redis-server --save "" --maxmemory 1gb - <<END
        requirepass $$REDIS_PASSWORD
        END
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?}
    ports: ["${REDIS_ADDRESS:-127.0.0.1}:${REDIS_PORT:-6379}:6379"]

  coordinator:
    <<: *gridhunt
    command: [serve, --host, 0.0.0.0]
    environment:
      GRIDHUNT_REDIS: *redis-url
      GRIDHUNT_TOKEN: ${GRIDHUNT_TOKEN:?set it to a secret}
    volumes: ["store:/var/lib/gridhunt"]
    ports: ["${WEB_ADDRESS:-127.0.0.1}:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s

  worker:
    <<: *gridhunt
    command: [worker, --workers, "${WORKER_PROCESSES:-1}"]
    environment:
      GRIDHUNT_REDIS: *redis-url
    volumes: ["kernels:/var/cache/gridhunt"]
    stop_grace_period: 45s

  prometheus:
    <<: *service
    image: prom/prometheus:v2.53.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=60d
    volumes: ["./prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *service
    image: grafana/grafana:11.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it to a secret}
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["${WEB_ADDRESS:-127.0.0.1}:3000:3000"]
    depends_on: [prometheus]

volumes:
  store:
  kernels:
  metrics:
