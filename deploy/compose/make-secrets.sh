#!/bin/sh
# Fills secrets/ with random values. It keeps those that exist, since stored data depends on them.
set -eu
cd "$(dirname "$0")"
# The folder keeps other users out. The files stay readable, because each container runs as a user of its own.
umask 022
mkdir -p secrets
chmod 700 secrets
cd secrets

for name in tokens-session-leg-psp tokens-session-gift-card tokens-session-reconciliation \
  tokens-reconciliation-leg-psp tokens-reconciliation-gift-card \
  fingerprint-key leg-psp-vault-keys gift-card-vault-keys console-secret \
  postgres-password grafana-password; do
  [ -s "$name" ] || openssl rand -hex 32 >"$name"
done

for service in session leg-psp gift-card reconciliation; do
  password=$(openssl rand -hex 32)
  [ -s "$service-database-url" ] || echo "postgresql://$service:$password@postgres/$service?sslmode=disable" >"$service-database-url"
done

for service in leg-psp gift-card; do
  [ -s "$service-accounts" ] || echo '{}' >"$service-accounts"
done
