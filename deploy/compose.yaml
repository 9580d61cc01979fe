# A trial cloud, with no authentication, at http://127.0.0.1:9696:
#   (umask 077; echo "TRIAL_PASSWORD=$(openssl rand -hex 16)" > deploy/.env)
#   docker compose --file deploy/compose.yaml up --build --wait
name: deuteron

x-confined: &confined
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  restart: unless-stopped

x-ovn: &ovn
  <<: *confined
  build: { context: .., dockerfile: deploy/Dockerfile, target: trial }

x-deuteron: &deuteron
  <<: *confined
  build: { context: .., dockerfile: deploy/Dockerfile, target: deuteron }
  volumes: ['./trial/neutron.conf:/etc/neutron/neutron.conf:ro,z']
  environment:
    OS_DEFAULT__TRANSPORT_URL: rabbit://deuteron:${TRIAL_PASSWORD:?set it in deploy/.env, to letters and digits}@rabbitmq/
    OS_DATABASE__CONNECTION: mysql+pymysql://deuteron:${TRIAL_PASSWORD}@mariadb/neutron

x-service: &service
  <<: *deuteron
  stop_grace_period: 25s
  depends_on:
    db-upgrade: { condition: service_completed_successfully }
    rabbitmq: { condition: service_healthy }
    northd: { condition: service_started }

x-health: &health { interval: 5s, start_period: 2m }

services:
  mariadb:
    image: mariadb:10.11
    restart: unless-stopped
    environment:
      MARIADB_RANDOM_ROOT_PASSWORD: 'yes'
      MARIADB_DATABASE: neutron
      MARIADB_USER: deuteron
      MARIADB_PASSWORD: ${TRIAL_PASSWORD}
    volumes: ['mariadb:/var/lib/mysql']
    healthcheck: { <<: *health, test: [CMD, healthcheck.sh, --connect, --innodb_initialized] }

  rabbitmq:
    image: rabbitmq:3.13
    restart: unless-stopped
    environment: { RABBITMQ_DEFAULT_USER: deuteron, RABBITMQ_DEFAULT_PASS: '${TRIAL_PASSWORD}' }
    healthcheck: { <<: *health, test: [CMD, bash, -c, ': </dev/tcp/127.0.0.1/5672'] }

  northbound: { <<: *ovn, command: [northbound], volumes: ['northbound:/var/lib/neutron'] }
  southbound: { <<: *ovn, command: [southbound], volumes: ['southbound:/var/lib/neutron'] }
  northd: { <<: *ovn, command: [northd], depends_on: [northbound, southbound] }
  compute1: { <<: *ovn, command: [chassis, '1'], volumes: ['compute1:/var/lib/neutron'], depends_on: [southbound] }
  compute2: { <<: *ovn, command: [chassis, '2'], volumes: ['compute2:/var/lib/neutron'], depends_on: [southbound] }

  db-upgrade:
    <<: *deuteron
    command: [db, upgrade]
    restart: 'no'
    depends_on:
      mariadb: { condition: service_healthy }

  api-gateway:
    <<: *service
    command: [serve, api-gateway]
    ports: ['127.0.0.1:9696:9696']
    healthcheck: { <<: *health, test: [CMD, curl, -fsS, 'http://127.0.0.1:9701/readyz'] }
  ovn-translator:
    <<: *service
    command: [serve, ovn-translator]
    healthcheck: { <<: *health, test: [CMD, curl, -fsS, 'http://127.0.0.1:9702/readyz'] }
  port-status:
    <<: *service
    command: [serve, port-status]
    healthcheck: { <<: *health, test: [CMD, curl, -fsS, 'http://127.0.0.1:9703/readyz'] }
  agent-liveness:
    <<: *service
    command: [serve, agent-liveness]
    healthcheck: { <<: *health, test: [CMD, curl, -fsS, 'http://127.0.0.1:9704/readyz'] }
  maintenance:
    <<: *service
    command: [serve, maintenance]
    healthcheck: { <<: *health, test: [CMD, curl, -fsS, 'http://127.0.0.1:9705/readyz'] }
  vpnaas:
    <<: *service
    command: [serve, vpnaas]
    healthcheck: { <<: *health, test: [CMD, curl, -fsS, 'http://127.0.0.1:9706/readyz'] }

volumes:
  mariadb:
  northbound:
  southbound:
  compute1:
  compute2:
