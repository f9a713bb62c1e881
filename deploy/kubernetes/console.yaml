apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
  labels: { app.kubernetes.io/name: console }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: console }
  template:
    metadata:
      labels: { app.kubernetes.io/name: console }
    spec:
      containers:
        - name: legato
          image: legato
          args: [serve, console]
          envFrom: [{ configMapRef: { name: common } }]
          env:
            - { name: LEGATO_LISTEN, value: '0.0.0.0:7430' }
            - { name: LEGATO_SESSION, value: 'session:7400' }
            - { name: LEGATO_CONSOLE_SECRET_FILE, value: '/etc/legato/console-secret' }
          ports: [{ name: https, containerPort: 7430 }]
          startupProbe:
            { httpGet: { path: /healthz, port: https, scheme: HTTPS }, periodSeconds: 2, failureThreshold: 60 }
          readinessProbe: { httpGet: { path: /healthz, port: https, scheme: HTTPS }, timeoutSeconds: 5 }
          livenessProbe:
            { httpGet: { path: /healthz, port: https, scheme: HTTPS }, timeoutSeconds: 5, failureThreshold: 6 }
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: console-tls
                  items:
                    [{ key: tls.crt, path: tls.crt }, { key: tls.key, path: tls.key }, { key: ca.crt, path: ca.crt }]
              - secret:
                  name: console
                  items: [{ key: console-secret, path: console-secret }]
---
apiVersion: v1
kind: Service
metadata: { name: console }
spec:
  selector: { app.kubernetes.io/name: console }
  ports: [{ name: https, port: 7430 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: console }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: console }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: console }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: console }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
