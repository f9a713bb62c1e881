# The kubelet's gRPC probe speaks no TLS, so a program in the pod asks instead, with the pod's own certificate.
# It does not verify the server, which is the same pod on loopback.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      containers:
        - name: legato
          ports:
            - { name: grpc, containerPort: 7400 }
            - { name: metrics, containerPort: 7460 }
          startupProbe: { tcpSocket: { port: grpc }, periodSeconds: 2, failureThreshold: 60 }
          readinessProbe:
            exec:
              command:
                - grpc_health_probe
                - -addr=127.0.0.1:7400
                - -connect-timeout=2s
                - -rpc-timeout=2s
                - -tls
                - -tls-no-verify
                - -tls-client-cert=/etc/legato/tls.crt
                - -tls-client-key=/etc/legato/tls.key
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            exec:
              command:
                - grpc_health_probe
                - -addr=127.0.0.1:7400
                - -service=liveness
                - -connect-timeout=2s
                - -rpc-timeout=2s
                - -tls
                - -tls-no-verify
                - -tls-client-cert=/etc/legato/tls.crt
                - -tls-client-key=/etc/legato/tls.key
            timeoutSeconds: 5
            failureThreshold: 6
