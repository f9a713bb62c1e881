apiVersion: apps/v1
kind: Deployment
metadata:
  name: session
  labels: { app.kubernetes.io/name: session, app.kubernetes.io/component: grpc }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: session }
  template:
    metadata:
      labels: { app.kubernetes.io/name: session }
    spec:
      containers:
        - name: legato
          image: legato
          args: [serve, session]
          envFrom: [{ configMapRef: { name: common } }, { configMapRef: { name: grpc } }]
          env:
            - { name: LEGATO_TOKENS_SESSION_LEG_PSP_FILE, value: '/etc/legato/tokens-session-leg-psp' }
            - { name: LEGATO_TOKENS_SESSION_GIFT_CARD_FILE, value: '/etc/legato/tokens-session-gift-card' }
            - { name: LEGATO_TOKENS_SESSION_RECONCILIATION_FILE, value: '/etc/legato/tokens-session-reconciliation' }
            - { name: LEGATO_FINGERPRINT_KEY_FILE, value: '/etc/legato/fingerprint-key' }
            - { name: LEGATO_LEG_PSP, value: 'leg-psp:7400' }
            - { name: LEGATO_GIFT_CARD, value: 'gift-card:7400' }
            - { name: LEGATO_RECONCILIATION, value: 'reconciliation:7400' }
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: session-tls
                  items:
                    [{ key: tls.crt, path: tls.crt }, { key: tls.key, path: tls.key }, { key: ca.crt, path: ca.crt }]
              - secret:
                  name: shared
                  items:
                    [
                      { key: tokens-session-leg-psp, path: tokens-session-leg-psp },
                      { key: tokens-session-gift-card, path: tokens-session-gift-card },
                      { key: tokens-session-reconciliation, path: tokens-session-reconciliation },
                      { key: postgres-ca.crt, path: postgres-ca.crt },
                      { key: kafka-ca.crt, path: kafka-ca.crt },
                    ]
              - secret:
                  name: session
                  items:
                    [
                      { key: database-url, path: database-url },
                      { key: kafka-sasl, path: kafka-sasl },
                      { key: fingerprint-key, path: fingerprint-key },
                    ]
---
apiVersion: v1
kind: Service
metadata: { name: session }
spec:
  # Headless: callers balance over the replicas themselves.
  clusterIP: None
  selector: { app.kubernetes.io/name: session }
  ports: [{ name: grpc, port: 7400 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: session }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: session }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: session }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: session }
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
