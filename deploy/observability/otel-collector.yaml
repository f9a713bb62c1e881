# For the OpenTelemetry Collector's contrib distribution, 0.144 or later. Keep it on a private network: nothing here has
# TLS or a key.
receivers:
  otlp:
    protocols:
      grpc: { endpoint: '${env:COLLECTOR_HOST:-127.0.0.1}:4317' }
      http: { endpoint: '${env:COLLECTOR_HOST:-127.0.0.1}:4318' }

processors:
  memory_limiter: { check_interval: 1s, limit_mib: 400 }
  batch: {}

exporters:
  otlp_grpc/jaeger:
    endpoint: ${env:JAEGER_ENDPOINT:-jaeger:4317}
    tls: { insecure: true }
  # For services that Prometheus cannot reach. Scrape this or the services: both would count every call twice.
  prometheus:
    endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:8889
    metric_expiration: 3m

service:
  pipelines:
    traces: { receivers: [otlp], processors: [memory_limiter, batch], exporters: [otlp_grpc/jaeger] }
    metrics: { receivers: [otlp], processors: [memory_limiter, batch], exporters: [prometheus] }
