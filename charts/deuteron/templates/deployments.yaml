{{- $upgrades := .Values.pod.lifecycle.upgrades.deployments }}
{{- range $name, $workload := include "deuteron.workloads" . | fromJson }}
{{- if eq $workload.kind "Deployment" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: deuteron-{{ $name }}
  labels: {{- include "deuteron.labels" (list $ $name) | nindent 4 }}
spec:
  {{- if not (and (eq $name "api-gateway") $.Values.pod.autoscaling.server.enabled) }}
  replicas: {{ get $.Values.pod.replicas $workload.short }}
  {{- end }}
  revisionHistoryLimit: {{ $upgrades.revision_history }}
  strategy:
    type: {{ $upgrades.pod_replacement_strategy }}
    {{- if eq $upgrades.pod_replacement_strategy "RollingUpdate" }}
    rollingUpdate:
      maxUnavailable: {{ $upgrades.rolling_update.max_unavailable }}
      maxSurge: {{ $upgrades.rolling_update.max_surge }}
    {{- end }}
  selector:
    matchLabels: {{- include "deuteron.selector" (list $ $name) | nindent 6 }}
  template: {{- include "deuteron.podTemplate" (list $ $workload) | nindent 4 }}
{{- if $.Values.manifests.pdb_server }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: deuteron-{{ $name }}
  labels: {{- include "deuteron.labels" (list $ $name) | nindent 4 }}
spec:
  {{- $budget := get $.Values.pod.lifecycle.disruption_budget $workload.short | default dict }}
  {{- if hasKey $budget "min_available" }}
  minAvailable: {{ $budget.min_available }}
  {{- else }}
  maxUnavailable: 1
  {{- end }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "deuteron.selector" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}
