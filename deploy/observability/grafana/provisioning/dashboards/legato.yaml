apiVersion: 1
providers:
  - name: legato
    type: file
    options:
      path: /etc/grafana/dashboards
