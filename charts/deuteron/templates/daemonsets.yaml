{{- $upgrades := .Values.pod.lifecycle.upgrades.daemonsets }}
{{- range $name, $workload := include "deuteron.workloads" . | fromJson }}
{{- if eq $workload.kind "DaemonSet" }}
{{- $rollout := get $upgrades $workload.short }}
{{- if and (eq $name "vpn-agent") $.Values.pod.use_fqdn.neutron_agent (not $.Values.conf.neutron.DEFAULT.host) }}
  {{- $_ := set $workload "command" (list "sh" "-ec" "export OS_DEFAULT__HOST; OS_DEFAULT__HOST=`hostname --fqdn`; exec deuteron serve vpn-agent") }}
{{- end }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: deuteron-{{ $name }}
  labels: {{- include "deuteron.labels" (list $ $name) | nindent 4 }}
spec:
  minReadySeconds: {{ $rollout.min_ready_seconds }}
  updateStrategy:
    type: {{ $upgrades.pod_replacement_strategy }}
    {{- if eq $upgrades.pod_replacement_strategy "RollingUpdate" }}
    rollingUpdate:
      maxUnavailable: {{ $rollout.max_unavailable }}
    {{- end }}
  selector:
    matchLabels: {{- include "deuteron.selector" (list $ $name) | nindent 6 }}
  template: {{- include "deuteron.podTemplate" (list $ $workload) | nindent 4 }}
{{- end }}
{{- end }}
