# The team server, or a runner. docs/server/operating.md says how to run it.
FROM node:22-bookworm-slim AS build
WORKDIR /opt/drystone
COPY . .
# `npm ci` also builds.
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
# Jobs need git, and bubblewrap isolates them. tini collects the processes that they leave behind.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/drystone
COPY --from=build /opt/drystone/package.json ./
COPY --from=build /opt/drystone/node_modules node_modules
COPY --from=build /opt/drystone/bin bin
COPY --from=build /opt/drystone/dist dist
COPY --from=build /opt/drystone/schema schema
RUN ln -s /opt/drystone/bin/drystone.js /usr/local/bin/drystone && install -d -o node -g node -m 700 /data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 7700
ENTRYPOINT ["tini", "--", "drystone"]
CMD ["server", "--help"]
