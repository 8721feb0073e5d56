# Put SECRET_KEY and POSTGRES_PASSWORD in .env (see docs/server.md), then:
#   docker compose --profile gpu up       with an NVIDIA GPU
#   docker compose --profile no-gpu up    with models on the CPU
name: d2s-eval

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://d2s:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}@postgres/d2s
    REDIS_URL: redis://redis
    SECRET_KEY: ${SECRET_KEY:?Put SECRET_KEY in .env}
    D2S_PUBLIC_URL: ${D2S_PUBLIC_URL:-http://127.0.0.1:8000}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *app
    build: {context: ., args: {EXTRAS: s3}}
    command: serve --no-worker --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 30s

  cpu-worker:
    <<: *app
    command: worker --queue cpu --device cpu
    volumes: ["cpu-worker:/data"]

  gpu-worker:
    <<: *app
    profiles: [gpu]
    command: worker --queue gpu --device cuda:0
    volumes: ["gpu-worker:/data"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  gpu-worker-on-cpu:
    <<: *app
    profiles: [no-gpu]
    command: worker --queue gpu --device cpu
    volumes: ["gpu-worker:/data"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: d2s
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username d2s
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # Jobs are in the database, so Redis may lose everything.

volumes:
  postgres:
  web:
  cpu-worker:
  gpu-worker:
