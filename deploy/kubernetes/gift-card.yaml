apiVersion: apps/v1
kind: Deployment
metadata:
  name: gift-card
  labels: { app.kubernetes.io/name: gift-card, app.kubernetes.io/component: grpc }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: gift-card }
  template:
    metadata:
      labels: { app.kubernetes.io/name: gift-card }
    spec:
      containers:
        - name: legato
          image: legato
          args: [serve, gift-card]
          envFrom: [{ configMapRef: { name: common } }, { configMapRef: { name: grpc } }]
          env:
            - { name: LEGATO_TOKENS_SESSION_GIFT_CARD_FILE, value: '/etc/legato/tokens-session-gift-card' }
            - {
                name: LEGATO_TOKENS_RECONCILIATION_GIFT_CARD_FILE,
                value: '/etc/legato/tokens-reconciliation-gift-card',
              }
            - { name: LEGATO_ACCOUNTS_FILE, value: '/etc/legato/accounts' }
            - { name: LEGATO_VAULT_KEYS_FILE, value: '/etc/legato/vault-keys' }
            - { name: LEGATO_FINGERPRINT_KEY_FILE, value: '/etc/legato/fingerprint-key' }
            - { name: LEGATO_WEBHOOK_LISTEN, value: '0.0.0.0:7410' }
          ports: [{ name: webhooks, containerPort: 7410 }]
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: gift-card-tls
                  items:
                    [{ key: tls.crt, path: tls.crt }, { key: tls.key, path: tls.key }, { key: ca.crt, path: ca.crt }]
              - secret:
                  name: shared
                  items:
                    [
                      { key: tokens-session-gift-card, path: tokens-session-gift-card },
                      { key: tokens-reconciliation-gift-card, path: tokens-reconciliation-gift-card },
                      { key: postgres-ca.crt, path: postgres-ca.crt },
                      { key: kafka-ca.crt, path: kafka-ca.crt },
                    ]
              - secret:
                  name: gift-card
                  items:
                    [
                      { key: database-url, path: database-url },
                      { key: kafka-sasl, path: kafka-sasl },
                      { key: accounts, path: accounts },
                      { key: vault-keys, path: vault-keys },
                      { key: fingerprint-key, path: fingerprint-key },
                    ]
---
apiVersion: v1
kind: Service
metadata: { name: gift-card }
spec:
  # Headless: callers balance over the replicas themselves.
  clusterIP: None
  selector: { app.kubernetes.io/name: gift-card }
  ports: [{ name: grpc, port: 7400 }]
---
apiVersion: v1
kind: Service
metadata: { name: gift-card-webhooks }
spec:
  selector: { app.kubernetes.io/name: gift-card }
  ports: [{ name: webhooks, port: 7410 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: gift-card }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: gift-card }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: gift-card }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gift-card }
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
