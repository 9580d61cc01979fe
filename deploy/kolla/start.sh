#!/bin/sh
# Lays out the files that kolla-ansible mounts, and runs the deuteron command.
set -eu
from=/var/lib/kolla/config_files
to=/etc/neutron

copy() {
    if [ -f "$from/$1" ]; then install -D --owner neutron --mode 600 "$from/$1" "$to/$2"; else rm -f "$to/$2"; fi
}
copy neutron.conf neutron.conf
copy ml2_conf.ini plugins/ml2/ml2_conf.ini
for name in policy.yaml policy.json; do copy "$name" "$name"; done
for name in neutron-cert.pem neutron-key.pem; do copy "$name" "certs/$name"; done
for name in neutron_vpnaas.conf neutron_taas.conf fwaas_driver.ini; do copy "$name" "neutron.conf.d/${name%.*}.conf"; done

if [ -d "$from/ca-certificates" ]; then
    cp -R "$from/ca-certificates/." /usr/local/share/ca-certificates/
    update-ca-certificates >&2
fi

# The user neutron has another id in Kolla's images, so it cannot write to their folder of logs.
install --directory --owner neutron /var/log/kolla/deuteron

# Kolla's one-off containers for deploying and upgrading differ only in their environment.
if [ -n "${KOLLA_BOOTSTRAP+set}${KOLLA_UPGRADE+set}" ]; then set -- db upgrade; fi
export OS_DEFAULT__LOG_FILE=/var/log/kolla/deuteron/deuteron.log
exec setpriv --reuid neutron --regid neutron --init-groups deuteron "$@"
