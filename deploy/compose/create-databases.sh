#!/bin/sh
# PostgreSQL's image runs this at its first start: for each service, a user and a database that no other may open.
set -eu

for service in session leg-psp gift-card reconciliation; do
  password=$(sed 's|.*:\(.*\)@.*|\1|' "/run/secrets/$service-database-url")
  psql --username postgres -v ON_ERROR_STOP=1 -v name="$service" -v password="$password" <<'SQL'
create role :"name" login password :'password';
create database :"name" owner :"name";
revoke all on database :"name" from public;
SQL
done
