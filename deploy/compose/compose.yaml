# Legato on one machine, to try it out. Traffic between the containers has no TLS, so every port is on loopback.
# Run ./make-secrets.sh first.
name: legato

x-legato: &legato
  image: legato:0.2.0
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-service: &service
  <<: *legato
  restart: unless-stopped
  # Five phases of shutdown, of at most 12 seconds each.
  stop_grace_period: 65s
  healthcheck:
    test: [CMD, grpc_health_probe, '-addr=127.0.0.1:7400']
    interval: 10s
    start_period: 60s

x-settings: &settings
  LEGATO_LISTEN: 0.0.0.0:7400
  LEGATO_METRICS_LISTEN: 0.0.0.0:7460
  LEGATO_BEHIND_PROXY: 'true'
  KAFKA_BROKERS: kafka:19092
  LEGATO_KAFKA_TLS: 'false'
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: http://collector:4318/v1/traces

x-migration: &migration
  <<: *legato
  depends_on:
    postgres: { condition: service_healthy }

services:
  session:
    <<: *service
    command: [serve, session]
    environment:
      <<: *settings
      DATABASE_URL_FILE: /run/secrets/session-database-url
      LEGATO_TOKENS_SESSION_LEG_PSP_FILE: /run/secrets/tokens-session-leg-psp
      LEGATO_TOKENS_SESSION_GIFT_CARD_FILE: /run/secrets/tokens-session-gift-card
      LEGATO_TOKENS_SESSION_RECONCILIATION_FILE: /run/secrets/tokens-session-reconciliation
      LEGATO_FINGERPRINT_KEY_FILE: /run/secrets/fingerprint-key
      LEGATO_LEG_PSP: leg-psp:7400
      LEGATO_GIFT_CARD: gift-card:7400
      LEGATO_RECONCILIATION: reconciliation:7400
    secrets:
      [
        tokens-session-leg-psp,
        tokens-session-gift-card,
        tokens-session-reconciliation,
        session-database-url,
        fingerprint-key,
      ]
    ports: ['127.0.0.1:7400:7400']
    depends_on:
      kafka: { condition: service_healthy }
      migrate-session: { condition: service_completed_successfully }

  leg-psp:
    <<: *service
    command: [serve, leg-psp]
    environment:
      <<: *settings
      DATABASE_URL_FILE: /run/secrets/leg-psp-database-url
      LEGATO_TOKENS_SESSION_LEG_PSP_FILE: /run/secrets/tokens-session-leg-psp
      LEGATO_TOKENS_RECONCILIATION_LEG_PSP_FILE: /run/secrets/tokens-reconciliation-leg-psp
      LEGATO_ACCOUNTS_FILE: /run/secrets/leg-psp-accounts
      LEGATO_VAULT_KEYS_FILE: /run/secrets/leg-psp-vault-keys
      LEGATO_WEBHOOK_LISTEN: 0.0.0.0:7410
    secrets:
      [
        tokens-session-leg-psp,
        tokens-reconciliation-leg-psp,
        leg-psp-database-url,
        leg-psp-accounts,
        leg-psp-vault-keys,
      ]
    ports: ['127.0.0.1:7410:7410']
    depends_on:
      kafka: { condition: service_healthy }
      migrate-leg-psp: { condition: service_completed_successfully }

  gift-card:
    <<: *service
    command: [serve, gift-card]
    environment:
      <<: *settings
      DATABASE_URL_FILE: /run/secrets/gift-card-database-url
      LEGATO_TOKENS_SESSION_GIFT_CARD_FILE: /run/secrets/tokens-session-gift-card
      LEGATO_TOKENS_RECONCILIATION_GIFT_CARD_FILE: /run/secrets/tokens-reconciliation-gift-card
      LEGATO_ACCOUNTS_FILE: /run/secrets/gift-card-accounts
      LEGATO_VAULT_KEYS_FILE: /run/secrets/gift-card-vault-keys
      LEGATO_FINGERPRINT_KEY_FILE: /run/secrets/fingerprint-key
      LEGATO_WEBHOOK_LISTEN: 0.0.0.0:7410
    secrets:
      [
        tokens-session-gift-card,
        tokens-reconciliation-gift-card,
        gift-card-database-url,
        gift-card-accounts,
        gift-card-vault-keys,
        fingerprint-key,
      ]
    ports: ['127.0.0.1:7411:7410']
    depends_on:
      kafka: { condition: service_healthy }
      migrate-gift-card: { condition: service_completed_successfully }

  reconciliation:
    <<: *service
    command: [serve, reconciliation]
    environment:
      <<: *settings
      DATABASE_URL_FILE: /run/secrets/reconciliation-database-url
      LEGATO_TOKENS_SESSION_RECONCILIATION_FILE: /run/secrets/tokens-session-reconciliation
      LEGATO_TOKENS_RECONCILIATION_LEG_PSP_FILE: /run/secrets/tokens-reconciliation-leg-psp
      LEGATO_TOKENS_RECONCILIATION_GIFT_CARD_FILE: /run/secrets/tokens-reconciliation-gift-card
      LEGATO_SESSION: session:7400
      LEGATO_LEG_PSP: leg-psp:7400
      LEGATO_GIFT_CARD: gift-card:7400
    secrets:
      [
        tokens-session-reconciliation,
        tokens-reconciliation-leg-psp,
        tokens-reconciliation-gift-card,
        reconciliation-database-url,
      ]
    # A settlement file, of up to 2 GiB, is kept here while it is imported.
    volumes: [/tmp]
    depends_on:
      kafka: { condition: service_healthy }
      migrate-reconciliation: { condition: service_completed_successfully }

  console:
    <<: *legato
    restart: unless-stopped
    command: [serve, console]
    environment:
      LEGATO_LISTEN: 0.0.0.0:7430
      LEGATO_BEHIND_PROXY: 'true'
      LEGATO_SESSION: session:7400
      LEGATO_CONSOLE_SECRET_FILE: /run/secrets/console-secret
      LEGATO_TRACE_URL: http://127.0.0.1:16686/trace/{traceId}
    secrets: [console-secret]
    ports: ['127.0.0.1:7430:7430']

  migrate-session:
    <<: *migration
    command: [migrate, session]
    environment: { DATABASE_URL_FILE: /run/secrets/session-database-url }
    secrets: [session-database-url]

  migrate-leg-psp:
    <<: *migration
    command: [migrate, leg-psp]
    environment: { DATABASE_URL_FILE: /run/secrets/leg-psp-database-url }
    secrets: [leg-psp-database-url]

  migrate-gift-card:
    <<: *migration
    command: [migrate, gift-card]
    environment: { DATABASE_URL_FILE: /run/secrets/gift-card-database-url }
    secrets: [gift-card-database-url]

  migrate-reconciliation:
    <<: *migration
    command: [migrate, reconciliation]
    environment: { DATABASE_URL_FILE: /run/secrets/reconciliation-database-url }
    secrets: [reconciliation-database-url]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment: { POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password }
    secrets:
      [
        postgres-password,
        session-database-url,
        leg-psp-database-url,
        gift-card-database-url,
        reconciliation-database-url,
      ]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./create-databases.sh:/docker-entrypoint-initdb.d/create-databases.sh:ro
    healthcheck:
      # Over TCP, which stays closed until the databases are made.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 60s

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: '1'
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']
    ports: ['127.0.0.1:9092:9092']
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, 'kafka:19092', --list]
      interval: 20s
      start_period: 90s

  collector:
    image: otel/opentelemetry-collector-contrib:0.148.0
    restart: unless-stopped
    environment: { COLLECTOR_HOST: 0.0.0.0 }
    volumes: ['../observability/otel-collector.yaml:/etc/otelcol-contrib/config.yaml:ro']
    ports: ['127.0.0.1:4318:4318']

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    restart: unless-stopped
    environment: { JAEGER_LISTEN_HOST: 0.0.0.0 }
    ports: ['127.0.0.1:16686:16686']

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../observability/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    ports: ['127.0.0.1:9090:9090']

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      PROMETHEUS_URL: http://prometheus:9090
      JAEGER_URL: http://jaeger:16686
    secrets: [grafana-password]
    volumes:
      - ../observability/grafana/provisioning:/etc/grafana/provisioning:ro
      - ../observability/grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ['127.0.0.1:3000:3000']

volumes:
  postgres:
  kafka:
  prometheus:

secrets:
  tokens-session-leg-psp: { file: secrets/tokens-session-leg-psp }
  tokens-session-gift-card: { file: secrets/tokens-session-gift-card }
  tokens-session-reconciliation: { file: secrets/tokens-session-reconciliation }
  tokens-reconciliation-leg-psp: { file: secrets/tokens-reconciliation-leg-psp }
  tokens-reconciliation-gift-card: { file: secrets/tokens-reconciliation-gift-card }
  session-database-url: { file: secrets/session-database-url }
  fingerprint-key: { file: secrets/fingerprint-key }
  leg-psp-database-url: { file: secrets/leg-psp-database-url }
  leg-psp-accounts: { file: secrets/leg-psp-accounts }
  leg-psp-vault-keys: { file: secrets/leg-psp-vault-keys }
  gift-card-database-url: { file: secrets/gift-card-database-url }
  gift-card-accounts: { file: secrets/gift-card-accounts }
  gift-card-vault-keys: { file: secrets/gift-card-vault-keys }
  reconciliation-database-url: { file: secrets/reconciliation-database-url }
  console-secret: { file: secrets/console-secret }
  postgres-password: { file: secrets/postgres-password }
  grafana-password: { file: secrets/grafana-password }
