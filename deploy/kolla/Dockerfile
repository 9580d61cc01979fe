# Deuteron in the place of Kolla's neutron-server image. See docs/kolla.md.
ARG BASE=deuteron:0.1.0
FROM ${BASE}
# Kolla's files can be read only by root. start.sh copies them, and then becomes the user neutron.
USER 0:0
COPY start.sh /usr/local/bin/kolla-start
ENTRYPOINT ["sh", "/usr/local/bin/kolla-start"]
CMD ["serve"]
