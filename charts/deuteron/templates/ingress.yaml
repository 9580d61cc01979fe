{{- if (include "deuteron.manifests" . | fromJson).ingress_server }}
{{- $ingress := .Values.network.server.ingress }}
{{- $public := (.Values.endpoints.network.host_fqdn_override).public }}
{{- $host := include "deuteron.internal" $public | required "manifests.ingress_server needs endpoints.network.host_fqdn_override.public.host" }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: deuteron
  labels: {{- include "deuteron.labels" (list . "api-gateway") | nindent 4 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.class_name }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tls_secret }}
  tls: [{ hosts: [{{ quote $host }}], secretName: {{ quote . }} }]
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "deuteron.serviceName" . }}, port: { name: q-api } }
{{- end }}
