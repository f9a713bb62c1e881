apiVersion: 1
datasources:
  - name: Legato metrics
    uid: legato-metrics
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
  - name: Legato traces
    uid: legato-traces
    type: jaeger
    access: proxy
    url: $JAEGER_URL
