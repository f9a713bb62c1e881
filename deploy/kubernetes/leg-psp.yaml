apiVersion: apps/v1
kind: Deployment
metadata:
  name: leg-psp
  labels: { app.kubernetes.io/name: leg-psp, app.kubernetes.io/component: grpc }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: leg-psp }
  template:
    metadata:
      labels: { app.kubernetes.io/name: leg-psp }
    spec:
      containers:
        - name: legato
          image: legato
          args: [serve, leg-psp]
          envFrom: [{ configMapRef: { name: common } }, { configMapRef: { name: grpc } }]
          env:
            - { name: LEGATO_TOKENS_SESSION_LEG_PSP_FILE, value: '/etc/legato/tokens-session-leg-psp' }
            - { name: LEGATO_TOKENS_RECONCILIATION_LEG_PSP_FILE, value: '/etc/legato/tokens-reconciliation-leg-psp' }
            - { name: LEGATO_ACCOUNTS_FILE, value: '/etc/legato/accounts' }
            - { name: LEGATO_VAULT_KEYS_FILE, value: '/etc/legato/vault-keys' }
            - { name: LEGATO_WEBHOOK_LISTEN, value: '0.0.0.0:7410' }
          ports: [{ name: webhooks, containerPort: 7410 }]
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: leg-psp-tls
                  items:
                    [{ key: tls.crt, path: tls.crt }, { key: tls.key, path: tls.key }, { key: ca.crt, path: ca.crt }]
              - secret:
                  name: shared
                  items:
                    [
                      { key: tokens-session-leg-psp, path: tokens-session-leg-psp },
                      { key: tokens-reconciliation-leg-psp, path: tokens-reconciliation-leg-psp },
                      { key: postgres-ca.crt, path: postgres-ca.crt },
                      { key: kafka-ca.crt, path: kafka-ca.crt },
                    ]
              - secret:
                  name: leg-psp
                  items:
                    [
                      { key: database-url, path: database-url },
                      { key: kafka-sasl, path: kafka-sasl },
                      { key: accounts, path: accounts },
                      { key: vault-keys, path: vault-keys },
                    ]
---
apiVersion: v1
kind: Service
metadata: { name: leg-psp }
spec:
  # Headless: callers balance over the replicas themselves.
  clusterIP: None
  selector: { app.kubernetes.io/name: leg-psp }
  ports: [{ name: grpc, port: 7400 }]
---
apiVersion: v1
kind: Service
metadata: { name: leg-psp-webhooks }
spec:
  selector: { app.kubernetes.io/name: leg-psp }
  ports: [{ name: webhooks, port: 7410 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: leg-psp }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: leg-psp }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: leg-psp }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: leg-psp }
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
