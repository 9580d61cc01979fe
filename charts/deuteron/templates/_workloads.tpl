{{/*
Each kind of pod, and where its values are.
  config     its Secret of configuration files
  key        its key in pod.etcSources, pod.mounts, pod.priorityClassName and annotations.pod
  image      its key in images.tags
  nodes      its part of labels
  resources  its part of pod.resources
  port       where it answers health and metrics. The agents' are ports of the node.
*/}}
{{- define "deuteron.workloads" -}}
{{- $labels := .Values.labels }}
{{- $resources := .Values.pod.resources }}
{{- $drivers := include "deuteron.iniValue" ((.Values.conf.plugins.ml2_conf.ml2).mechanism_drivers | default "ovn") | nospace | splitList "," | compact }}
{{- $all := dict }}
{{- range $index, $name := list "api-gateway" "ovn-translator" "port-status" "agent-liveness" "maintenance" "vpnaas" "rpc-server" }}
  {{- $short := eq $name "api-gateway" | ternary "server" (replace "-" "_" $name) }}
  {{- $_ := set $all $name (dict "kind" "Deployment" "short" $short "port" (add 9701 $index) "resources" (get $resources $short)) }}
{{- end }}
{{- $rpc := dict "key" "neutron_rpc_server" "image" "neutron_rpc_server" "nodes" $labels.rpc_server }}
{{- $_ := merge (get $all "rpc-server") $rpc }}
{{- if not .Values.manifests.deployment_server }}{{ $_ := unset $all "api-gateway" }}{{ end }}
{{- if not (or .Values.manifests.deployment_rpc_server (without $drivers "ovn")) }}{{ $_ := unset $all "rpc-server" }}{{ end }}

{{- if or .Values.manifests.daemonset_ovn_metadata_agent .Values.manifests.daemonset_ovn_agent }}
  {{- $_ := set $all "metadata-agent" (dict "kind" "DaemonSet" "short" "ovn_metadata_agent" "port" 9708 "config" "metadata-agent"
    "key" "neutron_ovn_metadata_agent" "image" "neutron_ovn_metadata" "nodes" $labels.ovs "resources" $resources.agent.ovn_metadata) }}
{{- end }}
{{- if .Values.manifests.daemonset_ovn_vpn_agent }}
  {{- $_ := set $all "vpn-agent" (dict "kind" "DaemonSet" "short" "ovn_vpn_agent" "port" 9709 "config" "vpn-agent"
    "key" "ovn_vpn_agent" "image" "neutron_ovn_vpn" "nodes" $labels.agent.ovn_vpn "resources" $resources.agent.ovn_vpn) }}
{{- end }}
{{- if not (has "ovn" $drivers) }}{{ $all = omit $all "ovn-translator" "vpnaas" "metadata-agent" "vpn-agent" }}{{ end }}
{{- $_ := set $all "db-sync" (dict "kind" "Job" "key" "neutron_db_sync" "image" "neutron_db_sync" "nodes" $labels.job
  "resources" $resources.jobs.db_sync "secret" "deuteron-db-sync-etc" "command" (list "deuteron" "db" "upgrade")) }}
{{- $_ := set $all "test" (dict "kind" "Pod" "nodes" $labels.test "resources" $resources.jobs.tests) }}

{{- range $name, $workload := $all }}
  {{- $config := $workload.config | default "control" }}
  {{- $_ := merge $workload (dict "name" $name "config" $config "secret" (printf "deuteron-%s-etc" $config)
    "key" "neutron_server" "image" "neutron_server" "command" (list "deuteron" "serve" $name)) }}
  {{- $_ := set $workload "nodes" ($workload.nodes | default $labels.server) }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{/* (list $ workload-name) */}}
{{- define "deuteron.selector" -}}
app.kubernetes.io/name: deuteron
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with rest . }}
app.kubernetes.io/component: {{ first . }}
{{- end }}
{{- end }}

{{/* The same arguments. OpenStack-Helm's other charts let `application: neutron` through their network policies. */}}
{{- define "deuteron.labels" -}}
{{ include "deuteron.selector" . }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
application: neutron
{{- end }}
