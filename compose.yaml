# An example cluster on one host. It has not been run; docs/operations.md explains each setting.
# Put LAYERMARK_URL, LAYERMARK_SECRET_KEY and POSTGRES_PASSWORD in .env.

x-layermark: &layermark
  build:
    dockerfile: Containerfile
  init: true
  restart: unless-stopped
  environment:
    LAYERMARK_URL: ${LAYERMARK_URL:?}
    LAYERMARK_SECRET_KEY: ${LAYERMARK_SECRET_KEY:?}
    LAYERMARK_DATABASE_URL: postgresql://layermark:${POSTGRES_PASSWORD:?}@postgres/layermark
    LAYERMARK_REDIS_URL: redis://redis/0
  # Across hosts, set LAYERMARK_S3_BUCKET in place of this shared volume.
  volumes: [data:/data]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *layermark
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
  jobs:
    <<: *layermark
    command: worker --queue default
  render:
    <<: *layermark
    command: worker --queue render
    shm_size: 1gb
    # Chromium's sandbox makes user namespaces, which the default profile forbids.
    security_opt: [seccomp=unconfined]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: layermark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready -U layermark
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  postgres:
