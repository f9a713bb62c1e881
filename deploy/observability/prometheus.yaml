global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # The ports of `legato up`. In a deployment, list every replica's LEGATO_METRICS_LISTEN, never a load balancer.
  - job_name: legato
    static_configs:
      - targets: ['127.0.0.1:7460', '127.0.0.1:7461', '127.0.0.1:7462', '127.0.0.1:7463']
