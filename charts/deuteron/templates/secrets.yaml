{{- include "deuteron.requireSafeTakeover" . }}
{{- include "deuteron.requirePasswords" . }}
{{- $secrets := dict }}
{{- range include "deuteron.workloads" . | fromJson }}
  {{- if .port }}{{ $_ := set $secrets .secret .config }}{{ end }}
{{- end }}
{{- range $name, $config := $secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "deuteron.labels" (list $) | nindent 4 }}
{{ include "deuteron.secretData" (list $ $config) }}
{{- end }}
