{{- with .Values.pod.autoscaling.server }}
{{- if and .enabled (not $.Values.takeover.check_only) }}
{{- if not $.Values.pod.resources.enabled }}{{ fail "pod.autoscaling needs pod.resources.enabled, since it compares CPU use with the request" }}{{ end }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: deuteron-api-gateway
  labels: {{- include "deuteron.labels" (list $ "api-gateway") | nindent 4 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: deuteron-api-gateway }
  minReplicas: {{ .min_replicas }}
  maxReplicas: {{ .max_replicas }}
  metrics:
    - type: ContainerResource
      containerResource:
        name: cpu
        container: api-gateway
        target: { type: Utilization, averageUtilization: {{ .cpu_utilization }} }
{{- end }}
{{- end }}
