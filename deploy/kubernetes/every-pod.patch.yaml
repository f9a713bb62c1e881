apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  # Longer than cluster DNS usually caches, so callers can find a new replica before an old one goes.
  minReadySeconds: 35
  template:
    spec:
      # The pause below, then five phases of shutdown of at most 12 seconds each.
      terminationGracePeriodSeconds: 75
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchExpressions: [{ key: app.kubernetes.io/name, operator: Exists }]
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: legato
          resources:
            requests: { cpu: 500m, memory: 384Mi }
            limits: { memory: 512Mi }
          volumeMounts: [{ name: secrets, mountPath: /etc/legato, readOnly: true }]
          lifecycle:
            # It keeps serving while it is taken out of its Services.
            preStop: { sleep: { seconds: 10 } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
