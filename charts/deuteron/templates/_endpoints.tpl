{{/* A part of an endpoint, as a client inside the cluster sees it: a plain value, or one by interface, or that as {host}. */}}
{{- define "deuteron.internal" -}}
{{- if not (kindIs "map" .) }}{{ . | default "" }}
{{- else if .host }}{{ .host }}
{{- else }}{{ include "deuteron.internal" .internal | default (include "deuteron.internal" .default) }}
{{- end }}
{{- end }}

{{/* (list $ endpoint) */}}
{{- define "deuteron.host" -}}
{{- $root := first . }}
{{- $endpoint := last . }}
{{- $host := include "deuteron.internal" $endpoint.hosts }}
{{- if regexMatch `^[0-9]+(\.[0-9]+){3}$` $host }}{{ $host }}
{{- else if contains ":" $host }}[{{ trimAll "[]" $host }}]
{{- else }}
  {{- $service := list $host ($endpoint.namespace | default $root.Release.Namespace) "svc" $root.Values.endpoints.cluster_domain_suffix }}
  {{- include "deuteron.internal" $endpoint.host_fqdn_override | default (join "." $service) }}
{{- end }}
{{- end }}

{{/* (list $ endpoint port-name) */}}
{{- define "deuteron.address" -}}
{{ include "deuteron.host" (initial .) }}:{{ include "deuteron.internal" (get (index . 1).port (last .)) }}
{{- end }}

{{/* An account, as the part of a URL before the @. */}}
{{- define "deuteron.userinfo" -}}
{{ printf "%s:%s" (urlquery .username) (urlquery .password) | replace "+" "%20" }}
{{- end }}

{{- define "deuteron.databaseUrl" -}}
{{- $db := .Values.endpoints.oslo_db }}
{{- include "deuteron.internal" $db.scheme }}://{{ include "deuteron.userinfo" $db.auth.neutron }}@
{{- include "deuteron.address" (list . $db "mysql") }}{{ include "deuteron.internal" $db.path }}
{{- if (include "deuteron.tls" . | fromJson).sql -}}
?ssl_ca=/etc/mysql/certs/ca.crt&ssl_cert=/etc/mysql/certs/tls.crt&ssl_key=/etc/mysql/certs/tls.key
{{- end }}
{{- end }}

{{- define "deuteron.transportUrl" -}}
{{- $bus := .Values.endpoints.oslo_messaging }}
{{- $user := include "deuteron.userinfo" $bus.auth.neutron }}
{{- $address := include "deuteron.address" (list . $bus "amqp") }}
{{- $brokers := list (printf "%s@%s" $user $address) }}
{{- if and $bus.statefulset (contains (printf ".svc.%s:" .Values.endpoints.cluster_domain_suffix) $address)
  (not (include "deuteron.internal" $bus.host_fqdn_override)) }}
  {{- $brokers = list }}
  {{- range until (int $bus.statefulset.replicas) }}
    {{- $brokers = append $brokers (printf "%s@%s-%d.%s" $user $bus.statefulset.name . $address) }}
  {{- end }}
{{- end }}
{{- include "deuteron.internal" $bus.scheme }}://{{ join "," $brokers }}{{ include "deuteron.internal" $bus.path }}
{{- end }}

{{- define "deuteron.keystoneUrl" -}}
{{- $identity := .Values.endpoints.identity }}
{{- include "deuteron.internal" $identity.scheme }}://{{ include "deuteron.address" (list . $identity "api") }}
{{- include "deuteron.internal" $identity.path }}
{{- end }}

{{/* (list $ account-name): the options with which that account signs in. */}}
{{- define "deuteron.account" -}}
{{- $root := first . }}
{{- $identity := $root.Values.endpoints.identity }}
auth_type: password
auth_url: {{ include "deuteron.keystoneUrl" $root }}
endpoint_type: internal
{{- range $name, $text := pick (get $identity.auth (last .)) "username" "password" "project_name" "user_domain_name" "project_domain_name" "region_name" }}
  {{- /* Inside quotes, and with each $ escaped, the option is exactly this text. */}}
  {{- if not (regexMatch `[\r\n]` $text) }}
{{ $name }}: {{ printf `"%s"` (replace "$" `\$` $text) | toJson }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The passwords with a line break, which no INI file can hold exactly, by the variables that carry them instead. */}}
{{- define "deuteron.passwordVariables" -}}
{{- $variables := dict }}
{{- range $section, $account := dict "keystone_authtoken" "neutron" "nova" "nova" "placement" "placement" "designate" "designate" "ironic" "ironic" }}
  {{- $password := (get $.Values.endpoints.identity.auth $account).password | default "" }}
  {{- if and (regexMatch `[\r\n]` $password) (not (get $.Values.conf.neutron $section | default dict).password) }}
    {{- $_ := set $variables (printf "OS_%s__PASSWORD" (upper $section)) (replace "$" `\$` $password) }}
  {{- end }}
{{- end }}
{{- toJson $variables }}
{{- end }}

{{- define "deuteron.servicePort" -}}
{{- $ports := .Values.endpoints.network.port.api }}
{{- $ports.service | default $ports.default }}
{{- end }}

{{- define "deuteron.apiPort" -}}
{{ .Values.conf.neutron.DEFAULT.bind_port | default (include "deuteron.servicePort" .) }}
{{- end }}

{{- define "deuteron.serviceName" -}}
{{ include "deuteron.internal" .Values.endpoints.network.hosts }}
{{- end }}

{{/* Where the API is inside the cluster. */}}
{{- define "deuteron.apiUrl" -}}
{{- $secure := or (include "deuteron.tls" . | fromJson).server (eq (include "deuteron.internal" .Values.endpoints.network.scheme) "https") }}
{{- if $secure }}https{{ else }}http{{ end }}://{{ include "deuteron.serviceName" . }}.{{ .Release.Namespace }}.svc.
{{- .Values.endpoints.cluster_domain_suffix }}:{{ include "deuteron.servicePort" . }}
{{- end }}

{{/* Where it is for users: at its public host, if it has one. */}}
{{- define "deuteron.publicUrl" -}}
{{- $network := .Values.endpoints.network }}
{{- with include "deuteron.internal" ($network.host_fqdn_override).public }}
  {{- $scheme := ($network.scheme).public | default ($.Values.network.server.ingress.tls_secret | empty | ternary (($network.scheme).default | default "http") "https") }}
  {{- $scheme }}://{{ . }}{{ with $network.port.api.public }}:{{ . }}{{ end }}
{{- else }}{{ include "deuteron.apiUrl" . }}
{{- end }}
{{- end }}
