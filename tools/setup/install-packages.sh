#!/bin/sh
# Installs the named Debian packages for their programs alone: none of their daemons starts, now or at the next boot.
set -eu

policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
  trap 'rm -f $policy' EXIT
  trap 'exit 130' INT TERM
  printf '#!/bin/sh\nexit 101\n' >$policy
  chmod +x $policy
fi

enabled_units() {
  [ ! -d /run/systemd/system ] || systemctl list-unit-files --state=enabled --type=service,socket --no-legend | cut -d' ' -f1
}

enabled_before=$(enabled_units)
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@"
enabled_units | grep -vxF "$enabled_before" | xargs -r systemctl disable
