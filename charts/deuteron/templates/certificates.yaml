{{- /* For cert-manager, where the values name an issuer. They are hooks, since the Jobs mount their Secrets. */}}
{{- if not .Values.takeover.beside }}
{{- $tls := include "deuteron.tls" . | fromJson }}
{{- $service := include "deuteron.serviceName" . }}
{{- $local := printf "%s.%s" $service .Release.Namespace }}
{{- $public := include "deuteron.internal" (.Values.endpoints.network.host_fqdn_override).public }}
{{- $names := list $service $local (printf "%s.svc.%s" $local .Values.endpoints.cluster_domain_suffix) $public | compact }}
{{- $client := and (or .Values.tls.oslo_db .Values.tls.oslo_messaging) .Values.secrets.tls.client.neutron }}
{{- range $role, $each := dict
  "server" (dict "endpoint" .Values.endpoints.network "secret" (and .Values.manifests.certificates $tls.trust))
  "client" (dict "endpoint" .Values.endpoints.oslo_db "secret" $client) }}
{{- $spec := include "deuteron.certificateOf" $each.endpoint | fromJson }}
{{- if and $each.secret $spec.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: deuteron-{{ $role }}
  labels: {{- include "deuteron.labels" (list $) | nindent 4 }}
  annotations: {{- include "deuteron.hook" (dict "weight" 10 "keep" true) | nindent 4 }}
spec: {{- merge (dict "secretName" $each.secret) $spec (dict "commonName" $service "dnsNames" $names "usages" (list (print $role " auth"))) | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
