apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: deny-all }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# The API: checkouts, the console, and reconciliation for its indicators.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: to-session }
spec:
  podSelector: { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [session] }] }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
      from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [console, reconciliation] }] }
        - namespaceSelector: { matchLabels: { legato/client: 'true' } }
        - namespaceSelector: { matchLabels: { legato/ingress: 'true' } }
---
# Only these two may call a leg service.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: to-leg-services }
spec:
  podSelector: { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [leg-psp, gift-card] }] }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
      from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [session, reconciliation] }] }
---
# Operators reach it through the session service.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: to-reconciliation }
spec:
  podSelector: { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [reconciliation] }] }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
      from:
        - podSelector: { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [session] }] }
---
# Webhooks and the console, through your ingress.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: to-web }
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [leg-psp, gift-card, console] }] }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7410 }, { port: 7430 }]
      from:
        - namespaceSelector: { matchLabels: { legato/ingress: 'true' } }
---
# Metrics have no TLS and no key, so this is their only guard.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: to-metrics }
spec:
  podSelector:
    {
      matchExpressions:
        [{ key: app.kubernetes.io/name, operator: In, values: [session, leg-psp, gift-card, reconciliation] }],
    }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7460 }]
      from:
        - namespaceSelector: { matchLabels: { legato/monitoring: 'true' } }
---
# The policies above say who may call whom.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: from-services }
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [session, reconciliation, console] }] }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 7400 }]
      to:
        - podSelector: {}
---
# Cluster DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: dns }
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
      to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } }
---
# PostgreSQL and Kafka, in the cluster or on a private network. Narrow the ranges to yours.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: data }
spec:
  podSelector:
    {
      matchExpressions:
        [{ key: app.kubernetes.io/name, operator: In, values: [session, leg-psp, gift-card, reconciliation, migrate] }],
    }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 5432 }, { port: 9093 }]
      to:
        - namespaceSelector: { matchLabels: { legato/data: 'true' } }
        - ipBlock: { cidr: 10.0.0.0/8 }
        - ipBlock: { cidr: 172.16.0.0/12 }
        - ipBlock: { cidr: 192.168.0.0/16 }
---
# The Collector.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: traces }
spec:
  podSelector:
    {
      matchExpressions:
        [{ key: app.kubernetes.io/name, operator: In, values: [session, leg-psp, gift-card, reconciliation] }],
    }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 4318 }]
      to:
        - namespaceSelector: { matchLabels: { legato/monitoring: 'true' } }
---
# Providers, over HTTPS on public addresses. A private link or another port needs a policy of its own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: providers }
spec:
  podSelector: { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [leg-psp, gift-card] }] }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 443 }]
      to:
        - ipBlock:
            { cidr: 0.0.0.0/0, except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, 169.254.0.0/16] }
