{{- if not .Values.takeover.check_only }}
{{- $workload := get (include "deuteron.workloads" . | fromJson) "test" }}
{{- /* The request carries no secret, and a certificate need not name the Service. */}}
{{- $script := printf "curl -fsS --insecure --max-time 20 %s/ && echo && deuteron check" (include "deuteron.apiUrl" .) }}
{{- $_ := set $workload "command" (list "sh" "-c" $script) }}
apiVersion: v1
kind: Pod
metadata:
  name: deuteron-test
  labels: {{- include "deuteron.labels" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec: {{- include "deuteron.podSpec" (list . $workload) | nindent 2 }}
{{- end }}
