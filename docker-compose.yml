# See docs/deployment.md. A variable with no value here takes the one in .env, if there is one.
name: forex-advisor

x-password: &password ${POSTGRES_PASSWORD:?put it in .env, from openssl rand -hex 24}

x-confined: &confined
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-checked: &checked
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 90s

x-temporal-job: &temporal-job
  <<: *confined
  image: temporalio/admin-tools:1.31.2
  user: temporal
  restart: "no"

x-advisor: &advisor
  <<: *confined
  build: .
  # Without a name, so each container has its own. It keeps the embedding model over an upgrade.
  volumes: [/home/advisor/.cache]
  depends_on:
    postgres: {condition: service_healthy}
    chroma: {condition: service_healthy}
    temporal-namespace: {condition: service_completed_successfully}

# Both start runs, the workers for schedules, and both read prices and news.
x-settings: &settings
  DATABASE_URL: postgresql://advisor@postgres/advisor
  PGPASSWORD: *password
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_UI_URL: ${TEMPORAL_UI_URL:-http://127.0.0.1:${TEMPORAL_UI_PORT:-8233}}
  CHROMA_URL: http://chroma:8000
  TASK_QUEUE:
  MAX_RUNS_IN_FLIGHT:
  AGENT_ENABLED:
  AGENT_MAX_ITERATIONS:
  AGENT_MIN_SCORE:
  AGENT_TIMEOUT:
  AGENT_TOKEN_BUDGET:
  PLANNER_MAX_STEPS:
  VERIFIER_DIMENSIONS:
  DEFAULT_MODEL:
  PLANNER_MODEL:
  EXECUTOR_MODEL:
  SYNTHESIZER_MODEL:
  VERIFIER_MODEL:
  MODEL_TIMEOUT:
  EXECUTOR_CODE_TIMEOUT:
  EXECUTOR_MAX_CODE_LENGTH:
  LIVE_DATA:
  COINGECKO_API_KEY:
  COINGECKO_PLAN:
  EMBEDDING_MODEL:
  NEWS_FEEDS:
  NEWS_SEARCH_URL:
  NOTIFY_CHANNELS:

services:
  api:
    <<: *advisor
    command: [forex-advisor, serve, --no-worker, --host, 0.0.0.0]
    ports: ["${API_PORT:-8000}:8000"]
    environment:
      <<: *settings
      AUTH_SECRET: ${AUTH_SECRET:?put it in .env, from openssl rand -hex 24}
      FORWARDED_ALLOW_IPS:
      MAX_REQUESTS_PER_MINUTE:
      MAX_SCHEDULES:
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]

  worker:
    <<: *advisor
    command: [forex-advisor, worker]
    deploy:
      replicas: ${WORKERS:-2}
    # Longer than WORKER_DRAIN_SECONDS, or Docker kills a worker that is still draining.
    stop_grace_period: ${WORKER_STOP_SECONDS:-60}s
    environment:
      <<: *settings
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      OPENAI_MAX_TOKENS_PARAMETER:
      MODEL_MAX_OUTPUT_TOKENS:
      MODEL_REASONING_EFFORT:
      SANDBOX: ${SANDBOX:-off}
      E2B_API_KEY:
      NEWS_REFRESH_MINUTES:
      NOTIFY_ATTEMPTS:
      PUBLIC_URL:
      WORKER_DRAIN_SECONDS:
    healthcheck:
      <<: *checked
      # The worker touches this file every 10 seconds while Temporal answers.
      test: [CMD-SHELL, 'find "$$ADVISOR_HOME/run/alive" -newermt "30 seconds ago" | grep -q .']

  # From our image: Chroma's own runs as root, and this is the version that the tests run.
  chroma:
    <<: *confined
    build: .
    command: [chroma, run, --path, /var/lib/chroma, --host, 0.0.0.0, --port, "8000"]
    volumes: ["chroma:/var/lib/chroma"]
    healthcheck:
      <<: *checked
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen('http://127.0.0.1:8000/api/v2/heartbeat')

  postgres:
    <<: *confined
    image: postgres:16.15-trixie
    user: postgres
    # Temporal's pools alone can pass the default of 100.
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    stop_grace_period: 60s
    environment:
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./docker/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *checked
      # Over TCP, which stays closed until the databases have been created.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  temporal-schema:
    <<: *temporal-job
    command: [sh, /schema.sh]
    volumes: ["./docker/temporal-schema.sh:/schema.sh:ro"]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: advisor
      SQL_PASSWORD: *password
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    <<: *confined
    image: temporalio/server:1.31.2
    user: temporal
    volumes: ["./docker/temporal.yml:/etc/temporal/dynamic.yml:ro"]
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: advisor
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yml
      # Fixed for good by the first start, and the default of 4 leaves no room to grow.
      NUM_HISTORY_SHARDS: "64"
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    healthcheck:
      <<: *checked
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  temporal-namespace:
    <<: *temporal-job
    command: [sh, /namespace.sh]
    volumes: ["./docker/temporal-namespace.sh:/namespace.sh:ro"]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    <<: *confined
    image: temporalio/ui:2.49.1
    user: temporal
    # It has no login, shows every question and can end any run.
    ports: ["127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080"]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]

volumes:
  postgres:
  chroma:
