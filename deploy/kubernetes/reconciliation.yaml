apiVersion: apps/v1
kind: Deployment
metadata:
  name: reconciliation
  labels: { app.kubernetes.io/name: reconciliation, app.kubernetes.io/component: grpc }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: reconciliation }
  template:
    metadata:
      labels: { app.kubernetes.io/name: reconciliation }
    spec:
      containers:
        - name: legato
          image: legato
          args: [serve, reconciliation]
          envFrom: [{ configMapRef: { name: common } }, { configMapRef: { name: grpc } }]
          env:
            - { name: LEGATO_TOKENS_SESSION_RECONCILIATION_FILE, value: '/etc/legato/tokens-session-reconciliation' }
            - { name: LEGATO_TOKENS_RECONCILIATION_LEG_PSP_FILE, value: '/etc/legato/tokens-reconciliation-leg-psp' }
            - {
                name: LEGATO_TOKENS_RECONCILIATION_GIFT_CARD_FILE,
                value: '/etc/legato/tokens-reconciliation-gift-card',
              }
            - { name: LEGATO_SESSION, value: 'session:7400' }
            - { name: LEGATO_LEG_PSP, value: 'leg-psp:7400' }
            - { name: LEGATO_GIFT_CARD, value: 'gift-card:7400' }
          resources:
            requests: { ephemeral-storage: 5Gi }
          volumeMounts: [{ name: tmp, mountPath: /tmp }]
      volumes:
        # A settlement file, of up to 2 GiB, is kept here while it is imported.
        - { name: tmp, emptyDir: { sizeLimit: 5Gi } }
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: reconciliation-tls
                  items:
                    [{ key: tls.crt, path: tls.crt }, { key: tls.key, path: tls.key }, { key: ca.crt, path: ca.crt }]
              - secret:
                  name: shared
                  items:
                    [
                      { key: tokens-session-reconciliation, path: tokens-session-reconciliation },
                      { key: tokens-reconciliation-leg-psp, path: tokens-reconciliation-leg-psp },
                      { key: tokens-reconciliation-gift-card, path: tokens-reconciliation-gift-card },
                      { key: postgres-ca.crt, path: postgres-ca.crt },
                      { key: kafka-ca.crt, path: kafka-ca.crt },
                    ]
              - secret:
                  name: reconciliation
                  items: [{ key: database-url, path: database-url }, { key: kafka-sasl, path: kafka-sasl }]
---
apiVersion: v1
kind: Service
metadata: { name: reconciliation }
spec:
  # Headless: callers balance over the replicas themselves.
  clusterIP: None
  selector: { app.kubernetes.io/name: reconciliation }
  ports: [{ name: grpc, port: 7400 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: reconciliation }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: reconciliation }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: reconciliation }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: reconciliation }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
