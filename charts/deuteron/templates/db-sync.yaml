{{- if .Values.manifests.mariadb_db }}
{{- fail "This chart has no manifests.mariadb_db, and deleting those objects could drop the database. Annotate them with helm.sh/resource-policy=keep, then set it to false." }}
{{- end }}
{{- /* A hook, so that no pod is replaced unless the migration succeeds. It runs before the release's Secret is written. */}}
{{- if .Values.manifests.job_db_sync }}
{{- $workload := get (include "deuteron.workloads" . | fromJson) "db-sync" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $workload.secret }}
  labels: {{- include "deuteron.labels" (list . "db-sync") | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{ include "deuteron.secretData" (list . "control") }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: deuteron-db-sync
  labels: {{- include "deuteron.labels" (list . "db-sync") | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 4
  template: {{- include "deuteron.podTemplate" (list . $workload) | nindent 4 }}
{{- end }}
