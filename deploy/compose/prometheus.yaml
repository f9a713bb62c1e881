global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # Fixed names: a stopped container leaves DNS, and a discovered target would vanish without an alert.
  - job_name: legato
    static_configs:
      - targets: ['session:7460', 'leg-psp:7460', 'gift-card:7460', 'reconciliation:7460']
