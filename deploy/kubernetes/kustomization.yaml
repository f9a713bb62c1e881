# Set the image, the brokers and the Collector, here or in an overlay. docs/deployment.md lists the Secrets to create.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: legato

images:
  - { name: legato, newName: registry.example.com/legato, newTag: 0.2.0 }

resources:
  - namespace.yaml
  - network-policies.yaml
  - migrate.yaml
  - session.yaml
  - leg-psp.yaml
  - gift-card.yaml
  - reconciliation.yaml
  - console.yaml

patches:
  - path: every-pod.patch.yaml
    target: { kind: Deployment }
  - path: grpc-pod.patch.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/component=grpc }

configMapGenerator:
  - name: common
    literals:
      - NODE_OPTIONS=--max-old-space-size=256 --max-semi-space-size=32
      - LEGATO_TLS_CERT_FILE=/etc/legato/tls.crt
      - LEGATO_TLS_KEY_FILE=/etc/legato/tls.key
      - LEGATO_TLS_CA_FILE=/etc/legato/ca.crt
  - name: grpc
    literals:
      - KAFKA_BROKERS=kafka.example.com:9093
      - OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=https://collector.monitoring:4318/v1/traces
      - OTEL_EXPORTER_OTLP_CERTIFICATE=/etc/legato/ca.crt
      - LEGATO_LISTEN=0.0.0.0:7400
      - LEGATO_METRICS_LISTEN=0.0.0.0:7460
      - DATABASE_URL_FILE=/etc/legato/database-url
      - LEGATO_KAFKA_CA_FILE=/etc/legato/kafka-ca.crt
      - LEGATO_KAFKA_SASL_FILE=/etc/legato/kafka-sasl
