apiVersion: v1
kind: Namespace
metadata:
  name: legato
  labels: { pod-security.kubernetes.io/enforce: restricted }
