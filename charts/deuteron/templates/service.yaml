{{- if (include "deuteron.manifests" . | fromJson).service_server }}
{{- $server := .Values.network.server }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "deuteron.serviceName" . }}
  labels: {{- include "deuteron.labels" (list . "api-gateway") | nindent 4 }}
spec:
  selector: {{- include "deuteron.selector" (list . "api-gateway") | nindent 4 }}
  ports:
    - name: q-api
      port: {{ include "deuteron.servicePort" . }}
      targetPort: {{ $server.target_port | default "api" }}
      {{- if $server.node_port.enabled }}
      nodePort: {{ $server.node_port.port }}
      {{- end }}
    {{- range $server.extra_ports }}
    - {{ toJson . }}
    {{- end }}
  {{- if $server.node_port.enabled }}
  type: NodePort
  externalTrafficPolicy: {{ $server.external_policy_local | ternary "Local" "Cluster" }}
  {{- end }}
{{- end }}
