{{- $monitoring := .Values.monitoring }}
{{- $manifests := include "deuteron.manifests" . | fromJson }}
{{- $labels := include "deuteron.labels" (list .) | fromYaml }}
{{- if $manifests.service_monitor }}
---
apiVersion: v1
kind: Service
metadata:
  name: deuteron-metrics
  labels: {{- include "deuteron.labels" (list . "metrics") | nindent 4 }}
spec:
  clusterIP: None
  {{- /* A service that is not ready is the one to look at. */}}
  publishNotReadyAddresses: true
  selector: {{- include "deuteron.selector" (list .) | nindent 4 }}
  ports: [{ name: health, port: 9701, targetPort: health }]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: deuteron
  labels: {{- merge (dict) $labels $monitoring.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "deuteron.selector" (list . "metrics") | nindent 6 }}
  endpoints:
    - port: health
      interval: {{ $monitoring.interval }}
      {{- /* The alerts and the dashboard go by these two labels. */}}
      relabelings:
        - { action: replace, targetLabel: job, replacement: deuteron }
        - { action: replace, targetLabel: service, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
{{- end }}
{{- if $manifests.prometheus_rule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: deuteron
  labels: {{- merge (dict) $labels $monitoring.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $manifests.grafana_dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deuteron-dashboard
  labels: {{- merge (dict) $labels $monitoring.dashboard_labels | toYaml | nindent 4 }}
data:
  deuteron.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
