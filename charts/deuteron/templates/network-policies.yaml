{{- /* They do not bind the node agents, which are on their nodes' network. */}}
{{- if (include "deuteron.manifests" . | fromJson).network_policy }}
{{- $rules := .Values.network_policy }}
{{- $ports := list (include "deuteron.apiPort" .) (.Values.network.server.target_port | default "" | toString) }}
{{- range .Values.network.server.extra_ports }}{{ $ports = append $ports (toString .port) }}{{ end }}
{{- range omit .Values.endpoints "cluster_domain_suffix" }}
  {{- range .port }}{{ $ports = append $ports (include "deuteron.internal" .) }}{{ end }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deuteron
  labels: {{- include "deuteron.labels" (list .) | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "deuteron.selector" (list .) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: health }]
      {{- with $rules.metrics.from }}
      from: {{ toJson . }}
      {{- end }}
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        {{- range append $ports "53" | compact | uniq }}
        - { port: {{ . }}, protocol: TCP }
        {{- end }}
    {{- range $rules.neutron.egress }}
    - {{ toJson . }}
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deuteron-api-gateway
  labels: {{- include "deuteron.labels" (list . "api-gateway") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "deuteron.selector" (list . "api-gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: {{ include "deuteron.selector" (list . "test") | fromYaml | toJson }} } }]
    {{- range $rules.neutron.ingress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
