# A plain Prometheus rule file. Targets need the labels job="deuteron" and service=<the service's name>.
# docs/runbooks.md has a section for each alert.
groups:
  - name: deuteron-services
    rules:
      - alert: DeuteronApiDown
        expr: absent(up{job="deuteron", service="api-gateway"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No API gateway is running.
          runbook: docs/runbooks.md#deuteronapidown
      - alert: DeuteronServiceDown
        expr: up{job="deuteron"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} at {{ $labels.instance }} does not answer.'
          runbook: docs/runbooks.md#deuteronservicedown
      - alert: DeuteronServiceRestarting
        expr: changes(process_start_time_seconds{job="deuteron"}[15m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} at {{ $labels.instance }} restarted {{ $value }} times in 15 minutes.'
          runbook: docs/runbooks.md#deuteronservicerestarting
      - alert: DeuteronNoLeader
        expr: |
          min by (service) (sum by (service, lock) (deuteron_leader)) == 0
            or (absent(deuteron_leader{service="ovn-translator"}) and on () deuteron_dependency_up{dependency="ovn-northbound"})
            or absent(deuteron_leader{service="port-status"})
            or absent(deuteron_leader{service="agent-liveness"})
            or absent(deuteron_leader{service="maintenance"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No copy of {{ $labels.service }} is active.
          runbook: docs/runbooks.md#deuteronnoleader
      - alert: DeuteronDependencyDown
        expr: count by (service, dependency) (deuteron_dependency_up{dependency!="service"} == 0)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.service }} cannot use {{ $labels.dependency }} (copies: {{ $value }}).'
          runbook: docs/runbooks.md#deuterondependencydown
      - alert: DeuteronBreakerTripping
        expr: sum by (service, dependency) (increase(deuteron_breaker_trips_total[3m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} keeps pausing its calls to {{ $labels.dependency }}.'
          runbook: docs/runbooks.md#deuteronbreakertripping
      - alert: DeuteronTaskFailing
        expr: |
          sum by (service, task) (rate(deuteron_task_runs_total{outcome="failure"}[5m])) > 0
            unless sum by (service, task) (rate(deuteron_task_runs_total{outcome="success"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The task "{{ $labels.task }}" of {{ $labels.service }} keeps failing.
          runbook: docs/runbooks.md#deuterontaskfailing

  - name: deuteron-requests
    rules:
      - alert: DeuteronApiErrors
        expr: |
          sum(rate(deuteron_api_request_duration_seconds_count{status=~"5.."}[5m]))
            / sum(rate(deuteron_api_request_duration_seconds_count[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of API requests fail.'
          runbook: docs/runbooks.md#deuteronapierrors
      - alert: DeuteronApiSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(deuteron_api_request_duration_seconds_bucket[5m]))) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A tenth of API requests take over a second.
          runbook: docs/runbooks.md#deuteronapislow
      - alert: DeuteronOutboxStuck
        expr: max by (destination) (deuteron_outbox_oldest_age_seconds{destination=~"ovn|nova|stock-agents"}) > 60
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A commit has waited {{ $value | humanizeDuration }} for {{ $labels.destination }}.
          runbook: docs/runbooks.md#deuteronoutboxstuck
      - alert: DeuteronOutboxStuck
        # What Placement refused waits on purpose.
        expr: max by (destination) (deuteron_outbox_oldest_age_seconds{destination!~"ovn|nova|stock-agents|placement-refused"}) > 600
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: A commit has waited {{ $value | humanizeDuration }} for {{ $labels.destination }}.
          runbook: docs/runbooks.md#deuteronoutboxstuck
      - alert: DeuteronItemsSetAside
        expr: max by (destination) (deuteron_set_aside_items{destination="nova"}) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} items for {{ $labels.destination }} keep failing and are set aside.'
          runbook: docs/runbooks.md#deuteronitemssetaside
      - alert: DeuteronItemsSetAside
        expr: max by (destination) (deuteron_set_aside_items{destination!="nova"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} items for {{ $labels.destination }} keep failing and are set aside.'
          runbook: docs/runbooks.md#deuteronitemssetaside
      - alert: DeuteronNovaEventsSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(deuteron_port_up_to_nova_seconds_bucket[5m]))) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A tenth of boots wait over 10 seconds to hear that their port is up.
          runbook: docs/runbooks.md#deuteronnovaeventsslow
      - alert: DeuteronNovaEventsRefused
        expr: sum(increase(deuteron_nova_events_total{event="network-vif-plugged", outcome="refused"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Nova refused an event that a boot waits for.
          runbook: docs/runbooks.md#deuteronnovaeventsrefused

  - name: deuteron-ovn
    rules:
      - alert: DeuteronKeysFailing
        expr: max(deuteron_translator_failing_keys and on (instance) deuteron_leader == 1) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} objects cannot be written to Northbound.'
          runbook: docs/runbooks.md#deuteronkeysfailing
      - alert: DeuteronDriftRecurring
        expr: sum(increase(deuteron_translator_repairs_total[15m])) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Northbound has needed repairs again and again for an hour.
          runbook: docs/runbooks.md#deuterondriftrecurring
      - alert: DeuteronDriftUnrepaired
        expr: max by (reason) (deuteron_translator_unrepaired_keys and on (instance) deuteron_leader == 1) > 0
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} objects in Northbound wait for an operator ({{ $labels.reason }}).'
          runbook: docs/runbooks.md#deuterondriftunrepaired

  - name: deuteron-cloud
    rules:
      - alert: DeuteronAgentsDead
        expr: max by (agent_type) (deuteron_agents{state="dead"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} dead: {{ $labels.agent_type }}.'
          runbook: docs/runbooks.md#deuteronagentsdead
      - alert: DeuteronBindingsFailing
        # A failed binding stays until its port is deleted or bound again, so only a rise is news.
        expr: max(deuteron_failed_bindings) - min(min_over_time(deuteron_failed_bindings[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} more ports have failed to bind in the last 30 minutes.'
          runbook: docs/runbooks.md#deuteronbindingsfailing
      - alert: DeuteronGatewaysUnhosted
        expr: max(deuteron_unhosted_gateways and on (instance) deuteron_leader == 1) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} routers have no chassis for their gateway.'
          runbook: docs/runbooks.md#deuterongatewaysunhosted
      - alert: DeuteronRoutersInTrouble
        expr: max by (trouble) (deuteron_l3_agent_routers_in_trouble) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} routers do not run on exactly one L3 agent ({{ $labels.trouble }}).'
          runbook: docs/runbooks.md#deuteronroutersintrouble
      - alert: DeuteronAddressesLow
        expr: |
          max by (network_id, network, segment_id) (deuteron_addresses{state="free"})
            / sum by (network_id, network, segment_id) (max by (network_id, network, segment_id, state) (deuteron_addresses))
            < 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Network {{ $labels.network }} has {{ $value | humanizePercentage }} of its addresses left.
          runbook: docs/runbooks.md#deuteronaddresseslow
      - alert: DeuteronSegmentIdsLow
        expr: |
          max by (network_type, physical_network) (deuteron_segment_ids{state="free"})
            / sum by (network_type, physical_network) (max by (network_type, physical_network, state) (deuteron_segment_ids))
            < 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the {{ $labels.network_type }} ids are left.'
          runbook: docs/runbooks.md#deuteronsegmentidslow
      - alert: DeuteronVpnRoutersInTrouble
        expr: max by (trouble) (deuteron_vpn_routers_in_trouble) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The VPNs of {{ $value }} routers do not run ({{ $labels.trouble }}).
          runbook: docs/runbooks.md#deuteronvpnroutersintrouble
      - alert: DeuteronTunnelsDropped
        # One tunnel that is down is usually its peer's doing. Many at once are ours.
        expr: |
          max(deuteron_vpn_connections{status="ACTIVE"}) <= max(max_over_time(deuteron_vpn_connections{status="ACTIVE"}[1h])) / 2
            and sum(max by (status) (deuteron_vpn_connections{status=~"DOWN|ERROR"}))
              - sum(min by (status) (min_over_time(deuteron_vpn_connections{status=~"DOWN|ERROR"}[1h]))) >= 3
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Half of the tunnels that were up within the last hour are down.
          runbook: docs/runbooks.md#deuterontunnelsdropped
