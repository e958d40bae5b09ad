# From the repository's root: docker build -f infra/Dockerfile -t retrial .
# For AWS Lambda, add: --target lambda --provenance=false

# Debian 13 is the first with a bubblewrap that mounts overlays.
FROM docker.io/library/node:22-trixie-slim AS system
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git patch python3 \
  && rm -rf /var/lib/apt/lists/*

FROM system AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN node scripts/build.mjs \
  && npm prune --omit=dev --ignore-scripts \
  && mkdir /package \
  && mv package.json node_modules dist cases /package

FROM public.ecr.aws/lambda/nodejs:22 AS lambda
RUN dnf install --assumeyes git-core && dnf clean all
COPY --from=build /package /var/task
CMD ["dist/workers/lambda.handler"]

FROM system AS worker
COPY --from=build /package /opt/retrial
RUN mkdir -p /usr/local/bin /var/lib/retrial \
  && ln -s /opt/retrial/dist/clients/cli/main.js /usr/local/bin/retrial \
  && chown 1000:1000 /var/lib/retrial
USER 1000:1000
ENV RETRIAL_HOME=/var/lib/retrial/home XDG_CACHE_HOME=/var/lib/retrial/cache
WORKDIR /var/lib/retrial
# An overlay cannot be written on the container's own file system, which is one itself.
VOLUME /var/lib/retrial
ENTRYPOINT ["retrial"]
CMD ["worker"]
