# A new replica refuses to start until this has run, and the old ones serve meanwhile.
apiVersion: batch/v1
kind: Job
metadata: { name: migrate }
spec:
  backoffLimit: 4
  template:
    metadata:
      labels: { app.kubernetes.io/name: migrate }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: session
          image: legato
          args: [migrate, session]
          env: [{ name: DATABASE_URL_FILE, value: /etc/legato/database-url }]
          volumeMounts: [{ name: session, mountPath: /etc/legato, readOnly: true }]
          resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
        - name: leg-psp
          image: legato
          args: [migrate, leg-psp]
          env: [{ name: DATABASE_URL_FILE, value: /etc/legato/database-url }]
          volumeMounts: [{ name: leg-psp, mountPath: /etc/legato, readOnly: true }]
          resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
        - name: gift-card
          image: legato
          args: [migrate, gift-card]
          env: [{ name: DATABASE_URL_FILE, value: /etc/legato/database-url }]
          volumeMounts: [{ name: gift-card, mountPath: /etc/legato, readOnly: true }]
          resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
        - name: reconciliation
          image: legato
          args: [migrate, reconciliation]
          env: [{ name: DATABASE_URL_FILE, value: /etc/legato/database-url }]
          volumeMounts: [{ name: reconciliation, mountPath: /etc/legato, readOnly: true }]
          resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - name: session
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: shared
                  items: [{ key: postgres-ca.crt, path: postgres-ca.crt }]
              - secret:
                  name: session
                  items: [{ key: database-url, path: database-url }]
        - name: leg-psp
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: shared
                  items: [{ key: postgres-ca.crt, path: postgres-ca.crt }]
              - secret:
                  name: leg-psp
                  items: [{ key: database-url, path: database-url }]
        - name: gift-card
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: shared
                  items: [{ key: postgres-ca.crt, path: postgres-ca.crt }]
              - secret:
                  name: gift-card
                  items: [{ key: database-url, path: database-url }]
        - name: reconciliation
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: shared
                  items: [{ key: postgres-ca.crt, path: postgres-ca.crt }]
              - secret:
                  name: reconciliation
                  items: [{ key: database-url, path: database-url }]
