{{- /* Hooks, so that nothing is replaced unless all succeed. They run before the release's own Secrets are written. */}}
{{- define "deuteron.hook" -}}
helm.sh/hook: pre-install,pre-upgrade
helm.sh/hook-weight: {{ quote .weight }}
helm.sh/hook-delete-policy: before-hook-creation{{ if not .keep }},hook-succeeded{{ end }}
{{- end }}

{{- range $name, $workload := include "deuteron.workloads" . | fromJson }}
{{- if eq $workload.kind "Job" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $workload.secret }}
  labels: {{- include "deuteron.labels" (list $ $name) | nindent 4 }}
  annotations: {{- include "deuteron.hook" (dict "weight" (sub (int $workload.weight) 1)) | nindent 4 }}
{{ include "deuteron.secretData" (list $ "control") }}
  {{- range $variable, $text := $workload.variables }}
  {{ $variable }}: {{ toString $text | replace "$" `\$` | b64enc | quote }}
  {{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: deuteron-{{ $name }}
  labels: {{- include "deuteron.labels" (list $ $name) | nindent 4 }}
  annotations: {{- include "deuteron.hook" (dict "weight" $workload.weight "keep" $.Values.takeover.check_only) | nindent 4 }}
spec:
  {{- /* The others wait in this way for a server that is starting, or for Neutron's workers to be gone. */}}
  backoffLimit: {{ eq $name "check" | ternary 0 4 }}
  template: {{- include "deuteron.podTemplate" (list $ $workload) | nindent 4 }}
{{- end }}
{{- end }}
