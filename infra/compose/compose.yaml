# One machine with every part of a distributed Retrial. Copy example.env to .env, fill it in, and run:
#   docker compose up --build --detach
name: retrial

x-retrial: &retrial
  image: localhost/retrial
  pull_policy: never
  init: true
  restart: unless-stopped
  env_file:
    - { path: .env, required: false }
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_UI_URL: http://localhost:8233
    RETRIAL_STORE: s3://retrial
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: retrial
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it in .env}
    QDRANT_URL: http://qdrant:6333
    RETRIAL_API_TOKEN: ${RETRIAL_API_TOKEN:?set it in .env}
    RETRIAL_GRACE: 2m
  depends_on:
    namespace: { condition: service_completed_successfully }
    bucket: { condition: service_completed_successfully }
    qdrant: { condition: service_started }

x-healthy: &often { interval: 3s, timeout: 5s, retries: 60 }

services:
  api:
    <<: *retrial
    build: { context: ../.., dockerfile: infra/Dockerfile, target: worker }
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:7700:7700"]
    volumes: ["${SUITES:-../../cases}:/suites:ro"]

  worker:
    <<: *retrial
    command: [worker, --slots, "8"]
    deploy: { replicas: 2 }
    stop_grace_period: 2m30s
    # bubblewrap makes user namespaces and mounts /proc, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes: ["${SUITES:-../../cases}:/suites:ro"]

  postgres:
    image: docker.io/library/postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck: { <<: *often, test: [CMD, pg_isready, -h, 127.0.0.1, -U, temporal] }
    volumes: ["postgres:/var/lib/postgresql/data"]

  schema:
    image: docker.io/temporalio/admin-tools:1.31.0
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD}
    entrypoint: [sh, -ec]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        migrate temporal temporal
        migrate temporal_visibility visibility
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: docker.io/temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - { source: temporal, target: /etc/temporal/dynamic.yaml }
    healthcheck: { <<: *often, test: [CMD, nc, -z, 127.0.0.1, "7233"] }
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    image: docker.io/temporalio/admin-tools:1.31.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -c]
    command:
      - |
        until temporal operator namespace describe --namespace default; do
          temporal operator namespace create --namespace default --retention 168h
          sleep 3
        done
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: docker.io/temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # The UI asks for no token, and the dashboard links to it for viewers too.
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: { condition: service_healthy }

  s3:
    image: docker.io/chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -s3, -dir=/data, -ip=s3, -ip.bind=0.0.0.0, -volume.max=0, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: retrial
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET}
    healthcheck: { <<: *often, test: [CMD, nc, -z, 127.0.0.1, "8333"] }
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]

  bucket:
    image: docker.io/chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c]
    command:
      - |
        ask() { echo "$$1" | weed shell -master s3:9333; }
        until ask s3.bucket.list | grep -qw retrial; do ask 's3.bucket.create -name retrial'; sleep 1; done
    depends_on:
      s3: { condition: service_healthy }

  qdrant:
    image: docker.io/qdrant/qdrant:v1.18.0
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]

configs:
  temporal:
    content: "{}"

volumes:
  postgres:
  s3:
  qdrant:
