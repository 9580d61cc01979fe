{{/*
`manifests`, as it applies to this release. Beside OpenStack-Helm's, whose values these are, the server is this chart's
and all the rest stays there.
*/}}
{{- define "deuteron.manifests" -}}
{{- $manifests := set (deepCopy .Values.manifests) "extra_objects" true }}
{{- if .Values.takeover.beside }}
  {{- $manifests = pick $manifests "job_check" "pdb_server" "network_policy" "service_monitor" "prometheus_rule" "grafana_dashboard" }}
  {{- $_ := merge $manifests (dict "deployment_server" true "service_server" true "job_db_sync" true
    "deployment_rpc_server" .Values.manifests.daemonset_dhcp_agent) }}
{{- end }}
{{- if .Values.takeover.check_only }}{{ $manifests = dict "job_check" true }}{{ end }}
{{- toJson $manifests }}
{{- end }}

{{/* Fails where going on would delete what the cloud needs, or run two servers. */}}
{{- define "deuteron.requireSafeTakeover" -}}
{{- $takeover := .Values.takeover }}
{{- $namespace := .Release.Namespace }}
{{- $owner := dig "metadata" "annotations" "meta.helm.sh/release-name" "" (lookup "v1" "Secret" $namespace "neutron-etc") }}
{{- if and (eq $owner .Release.Name) (or (not $takeover.in_place) $takeover.beside $takeover.check_only) }}
  {{- fail (printf "The release %s is OpenStack-Helm's, and this upgrade would delete its agents, Secrets and certificates. Install this chart under another name with takeover.beside, or set only takeover.in_place." $owner) }}
{{- end }}
{{- if and .Values.manifests.mariadb_db (not $takeover.beside) }}
  {{- fail "This chart has no manifests.mariadb_db, and deleting those objects could drop the database. Annotate them with helm.sh/resource-policy=keep, then set it to false." }}
{{- end }}
{{- if and $takeover.check_only (lookup "apps/v1" "Deployment" $namespace "deuteron-api-gateway") }}
  {{- fail "takeover.check_only would delete the services that run. Use \"helm test\" to check a release that serves." }}
{{- end }}

{{- if $takeover.beside }}
  {{- if not (hasKey .Values.manifests "configmap_etc") }}
    {{- fail "takeover.beside needs all the values of OpenStack-Helm's release, since its defaults differ from this chart's. Get them with \"helm get values --all\"." }}
  {{- end }}
  {{- if not .Values.images.tags.deuteron }}{{ fail "takeover.beside needs images.tags.deuteron, since the other tags name Neutron's images." }}{{ end }}
  {{- $left := list }}
  {{- range list
    (list "apps/v1" "Deployment" "neutron-server" "deployment_server")
    (list "apps/v1" "Deployment" "neutron-rpc-server" "deployment_rpc_server")
    (list "batch/v1" "CronJob" "neutron-ovn-db-sync" "cron_job_ovn_db_sync") }}
    {{- if lookup (index . 0) (index . 1) $namespace (index . 2) }}{{ $left = append $left (print "manifests." (last .)) }}{{ end }}
  {{- end }}
  {{- if and $left (not $takeover.check_only) }}
    {{- fail (printf "Neutron's server is still installed. Set takeover.check_only here, or turn these off in OpenStack-Helm's release: %s" (join ", " $left)) }}
  {{- end }}
{{- end }}

{{- /* Atmosphere's policy asks a sidecar of Neutron's server, and without an answer every such request is refused. */}}
{{- $ports := list (include "deuteron.servicePort" .) }}
{{- range .Values.network.server.extra_ports }}{{ $ports = append $ports (toString .port) }}{{ end }}
{{- range regexFindAll (printf `://%s(\.[\w.-]+)?:\d+` (include "deuteron.serviceName" . | regexQuoteMeta)) (toJson .Values.conf.policy) -1 }}
  {{- if not (has (splitList ":" . | last) $ports) }}
    {{- fail (printf "conf.policy asks a policy server at %s, where nothing would answer. Add it to pod.extraContainers and network.server.extra_ports." (trimPrefix "://" .)) }}
  {{- end }}
{{- end }}
{{- end }}
