# From the root of the repository: docker build -f deploy/Dockerfile -t legato:0.2.0 .
FROM node:24-bookworm-slim AS build
WORKDIR /opt/legato
COPY . .
# From the lock file, which an installed tarball would ignore. The workspaces are bundled into dist/, so their links go.
RUN npm ci --ignore-scripts \
  && npm run build \
  && npm prune --omit=dev --ignore-scripts \
  && rm -r node_modules/@legato \
  && chmod +x dist/legato.js

FROM node:24-bookworm-slim
# The kubelet's own gRPC probe speaks no TLS.
COPY --from=ghcr.io/grpc-ecosystem/grpc-health-probe:v0.4.37 /ko-app/grpc-health-probe /usr/local/bin/grpc_health_probe
WORKDIR /opt/legato
COPY --from=build /opt/legato/node_modules node_modules
COPY --from=build /opt/legato/package.json ./
COPY --from=build /opt/legato/dist dist
RUN ln -s /opt/legato/dist/legato.js /usr/local/bin/legato
ENV NODE_ENV=production NODE_OPTIONS="--max-old-space-size=256 --max-semi-space-size=32"
# The base image's user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENTRYPOINT ["legato"]
CMD ["--help"]
