{{/*
The Secret for each use of TLS, or none.
  server    the API serves HTTPS with it
  trust     its ca.crt is in /etc/neutron/certs, where OpenStack-Helm's overrides look for it
  ca        trusted for every HTTPS peer
  sql, bus  the client's certificate for the database, and for RabbitMQ
With manifests.certificates, OpenStack-Helm has nginx serve HTTPS, and its older charts encrypt those two links as well.
*/}}
{{- define "deuteron.tls" -}}
{{- $values := .Values }}
{{- $secrets := $values.secrets.tls }}
{{- $issued := $values.manifests.certificates }}
{{- $named := (($secrets.network).server).internal }}
{{- $api := $named | default (include "deuteron.certificateOf" $values.endpoints.network | fromJson).secretName | default "neutron-tls-server" }}
{{- $tls := dict "server" $secrets.server }}
{{- if and $issued (not $values.network.server.target_port) }}{{ $_ := set $tls "server" ($secrets.server | default $api) }}{{ end }}
{{- if or $issued (and $values.tls.identity $named) }}{{ $_ := set $tls "trust" ($secrets.server | default $api) }}{{ end }}
{{- $_ := set $tls "ca" ($secrets.ca | default $tls.trust) }}
{{- range $use, $endpoint := dict "sql" "oslo_db" "bus" "oslo_messaging" }}
  {{- $older := and $issued (dig $endpoint "auth" "admin" "secret" "tls" "internal" "" $values.endpoints) }}
  {{- $_ := set $tls $use (or $older (and (get $values.tls $endpoint) $secrets.client.neutron)) }}
{{- end }}
{{- toJson $tls }}
{{- end }}

{{/* What an endpoint's values say of its certificate, as cert-manager's fields. */}}
{{- define "deuteron.certificateOf" -}}
{{- $host := (.host_fqdn_override).default }}
{{- and (kindIs "map" $host) $host.tls | default dict | toJson }}
{{- end }}
