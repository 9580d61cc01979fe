# From the repository's root: docker build --file deploy/Dockerfile --tag deuteron:0.1.0 .
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack && npm install --global --prefix /opt/deuteron --offline --no-audit ./deuteron-*.tgz
# The package leaves the names of Neutron's tools to Neutron, which this image does not have.
RUN for tool in neutron-db-manage neutron-ovn-db-sync-util neutron-status; do \
        ln -s "../lib/node_modules/deuteron/bin/$tool.js" "/opt/deuteron/bin/$tool"; \
    done

FROM ${BASE} AS programs
# curl is for health checks, ovn-common for "deuteron trace", and the rest for the node agents.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates curl ovn-common \
        ethtool haproxy iproute2 procps \
        strongswan-charon strongswan-swanctl libcharon-extra-plugins \
        libstrongswan-standard-plugins libstrongswan-extra-plugins \
    && rm -rf /var/lib/apt/lists/*
# The ids are those of OpenStack-Helm's images.
RUN groupadd --gid 42424 neutron \
    && useradd --uid 42424 --gid neutron --no-log-init --home-dir /var/lib/neutron --shell /usr/sbin/nologin neutron \
    && install --directory --owner neutron --group neutron /var/lib/neutron
COPY --from=build /opt/deuteron /usr/local

# OVN's daemons for compose.yaml.
FROM programs AS trial
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ovn-central ovn-host openvswitch-switch \
    && rm -rf /var/lib/apt/lists/*
COPY deploy/trial/ovn.sh /usr/local/bin/trial-ovn
ENV OVS_RUNDIR=/tmp OVN_RUNDIR=/tmp OVS_SYSCONFDIR=/tmp OVN_SYSCONFDIR=/tmp
USER 42424:42424
ENTRYPOINT ["trial-ovn"]

FROM programs AS deuteron
# Only the node agents need root, which whoever runs them must ask for.
USER 42424:42424
EXPOSE 9696
ENTRYPOINT ["deuteron"]
CMD ["serve"]
