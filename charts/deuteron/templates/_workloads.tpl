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
{{- $manifests := include "deuteron.manifests" . | fromJson }}
{{- $drivers := include "deuteron.drivers" . | splitList "," }}
{{- $all := dict }}
{{- range $index, $name := list "api-gateway" "ovn-translator" "port-status" "agent-liveness" "maintenance" "vpnaas" "rpc-server" }}
  {{- $short := eq $name "api-gateway" | ternary "server" (replace "-" "_" $name) }}
  {{- $_ := set $all $name (dict "kind" "Deployment" "short" $short "port" (add 9701 $index) "resources" (get $resources $short)) }}
{{- end }}
{{- $rpc := dict "key" "neutron_rpc_server" "image" "neutron_rpc_server" "nodes" $labels.rpc_server }}
{{- $_ := merge (get $all "rpc-server") $rpc }}
{{- if not $manifests.deployment_server }}{{ $_ := unset $all "api-gateway" }}{{ end }}
{{- if not (contains "vpnaas" (toString .Values.conf.neutron.DEFAULT.service_plugins)) }}{{ $_ := unset $all "vpnaas" }}{{ end }}
{{- if not (or $manifests.deployment_rpc_server (without $drivers "ovn")) }}{{ $_ := unset $all "rpc-server" }}{{ end }}

{{- if or $manifests.daemonset_ovn_metadata_agent $manifests.daemonset_ovn_agent }}
  {{- $_ := set $all "metadata-agent" (dict "kind" "DaemonSet" "short" "ovn_metadata_agent" "port" 9708 "config" "metadata-agent"
    "key" "neutron_ovn_metadata_agent" "image" "neutron_ovn_metadata" "nodes" $labels.ovs "resources" $resources.agent.ovn_metadata) }}
{{- end }}
{{- if $manifests.daemonset_ovn_vpn_agent }}
  {{- $_ := set $all "vpn-agent" (dict "kind" "DaemonSet" "short" "ovn_vpn_agent" "port" 9709 "config" "vpn-agent"
    "key" "ovn_vpn_agent" "image" "neutron_ovn_vpn" "nodes" $labels.agent.ovn_vpn "resources" $resources.agent.ovn_vpn) }}
{{- end }}
{{- if not (has "ovn" $drivers) }}{{ $all = omit $all "ovn-translator" "metadata-agent" "vpn-agent" }}{{ end }}
{{- $jobs := include "deuteron.jobs" (list . (keys $all | sortAlpha)) | fromJson }}
{{- $_ := set $all "test" (dict "kind" "Pod" "nodes" $labels.test "resources" $resources.jobs.tests) }}
{{- $all = .Values.takeover.check_only | ternary $jobs (merge $all $jobs) }}

{{- range $name, $workload := $all }}
  {{- $config := $workload.config | default "control" }}
  {{- $_ := merge $workload (dict "name" $name "config" $config "secret" (printf "deuteron-%s-etc" $config)
    "key" "neutron_server" "image" "neutron_server" "command" (list "deuteron" "serve" $name)) }}
  {{- $_ := set $workload "nodes" ($workload.nodes | default $labels.server) }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{/* The mechanism drivers, with commas between them. As in OpenStack-Helm, they follow network.backend unless they are set. */}}
{{- define "deuteron.drivers" -}}
{{- $ml2 := .Values.conf.plugins.ml2_conf.ml2 | default dict }}
{{- $drivers := list }}
{{- range .Values.network.backend }}{{ $drivers = append $drivers (eq . "sriov" | ternary "sriovnicswitch" .) }}{{ end }}
{{- if and (has "openvswitch" $drivers) (contains "vxlan" (toString $ml2.tenant_network_types)) }}{{ $drivers = append $drivers "l2population" }}{{ end }}
{{- include "deuteron.iniValue" ($ml2.mechanism_drivers | default $drivers) | nospace | splitList "," | compact | join "," }}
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
