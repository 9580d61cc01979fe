{{- $upgrades := .Values.pod.lifecycle.upgrades.deployments }}
{{- range $name, $workload := include "deuteron.workloads" . | fromJson }}
{{- if eq $workload.kind "Deployment" }}
{{- /* Copies that are elected in different ways would deliver side by side and out of order, so the old ones stop first. */}}
{{- $relays := has $name (list "port-status" "maintenance" "agent-liveness") }}
{{- $running := lookup "apps/v1" "Deployment" $.Release.Namespace (print "deuteron-" $name) }}
{{- $otherElection := and $relays $running (ne (dig "metadata" "annotations" "deuteron/election" "" $running) "lease") }}
{{- $strategy := $otherElection | empty | ternary $upgrades.pod_replacement_strategy "Recreate" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: deuteron-{{ $name }}
  labels: {{- include "deuteron.labels" (list $ $name) | nindent 4 }}
  {{- if $relays }}
  annotations:
    deuteron/election: lease
  {{- end }}
spec:
  {{- if not (and (eq $name "api-gateway") $.Values.pod.autoscaling.server.enabled) }}
  replicas: {{ get $.Values.pod.replicas $workload.short }}
  {{- end }}
  revisionHistoryLimit: {{ $upgrades.revision_history }}
  strategy:
    type: {{ $strategy }}
    {{- if eq $strategy "RollingUpdate" }}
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
