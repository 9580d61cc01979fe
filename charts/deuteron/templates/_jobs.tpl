{{/*
(list $ names-of-services): the Jobs, as workloads.
  weight     its place in their order
  variables  options that only this Job gets, as the variables that carry them
*/}}
{{- define "deuteron.jobs" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $manifests := include "deuteron.manifests" $root | fromJson }}
{{- $resources := $values.pod.resources.jobs }}
{{- $hasApi := or (lookup "v1" "Service" $root.Release.Namespace (include "deuteron.serviceName" $root))
  (lookup "apps/v1" "Deployment" $root.Release.Namespace "deuteron-api-gateway") }}
{{- $mayBeNew := not (or $hasApi $values.takeover.beside $values.takeover.check_only) }}
{{- $jobs := dict }}

{{- if $mayBeNew }}{{ $jobs = include "deuteron.provisioningJobs" $root | fromJson }}{{ end }}
{{- if $manifests.job_check }}
  {{- $script := include "deuteron.checkScript" (dict "mayBeNew" $mayBeNew "services" (last .)) }}
  {{- $_ := set $jobs "check" (dict "weight" 30 "resources" $resources.check "command" (list "sh" "-ec" $script)) }}
{{- end }}
{{- if $manifests.job_db_sync }}
  {{- $command := list "deuteron" "db" "upgrade" }}
  {{- if $values.takeover.rewrite_weak_vpn_policies }}{{ $command = append $command "--rewrite-weak-vpn-policies" }}{{ end }}
  {{- $_ := set $jobs "db-sync" (dict "weight" 40 "key" "neutron_db_sync" "image" "neutron_db_sync" "command" $command) }}
{{- end }}

{{- range $name, $job := $jobs }}
  {{- $_ := merge $job (dict "kind" "Job" "nodes" $values.labels.job "secret" (printf "deuteron-%s-etc" $name)) }}
  {{- $_ := set $job "resources" ($job.resources | default $resources.db_sync) }}
{{- end }}
{{- toJson $jobs }}
{{- end }}

{{/* Where an API exists, an empty database is a wrong one, and `check` refuses it. */}}
{{- define "deuteron.checkScript" -}}
{{- if .mayBeNew -}}
revisions=`deuteron neutron-db-manage current`
if [ -z "$revisions" ]; then echo "The database is empty, so this is a new cloud."; else deuteron check; fi
{{- else -}}
deuteron check
{{- end }}
needed=`deuteron serve --list`
for service in $needed; do
  case $service in
    {{ append .services "api-gateway" | uniq | join "|" }}) ;;
    *) echo "The configuration needs $service, which the chart would not start. Set service_plugins and mechanism_drivers in conf."; exit 1 ;;
  esac
done
{{- end }}

{{/* What a new cloud lacks. Each runs only if its administrator's password is given. */}}
{{- define "deuteron.provisioningJobs" -}}
{{- $manifests := .Values.manifests }}
{{- $endpoints := .Values.endpoints }}
{{- $tls := include "deuteron.tls" . | fromJson }}
{{- $jobs := dict }}

{{- $admin := $endpoints.oslo_db.auth.admin }}
{{- if and $manifests.job_db_init $admin.password }}
  {{- $_ := set $jobs "db-init" (dict "weight" 20 "command" (list "deuteron" "provision" "database")
    "variables" (dict "OS_DATABASE_ADMIN__USERNAME" $admin.username "OS_DATABASE_ADMIN__PASSWORD" $admin.password)) }}
{{- end }}

{{- $admin = $endpoints.oslo_messaging.auth.admin }}
{{- if and $manifests.job_rabbit_init $admin.password }}
  {{- $scheme := $tls.bus | empty | ternary "http" "https" }}
  {{- $variables := dict "OS_RABBITMQ_ADMIN__USERNAME" $admin.username "OS_RABBITMQ_ADMIN__PASSWORD" $admin.password
    "OS_RABBITMQ_ADMIN__ENDPOINT_OVERRIDE" (printf "%s://%s" $scheme (include "deuteron.address" (list . $endpoints.oslo_messaging $scheme))) }}
  {{- if $tls.bus }}
    {{- range $option, $file := dict "CAFILE" "ca.crt" "CERTFILE" "tls.crt" "KEYFILE" "tls.key" }}
      {{- $_ := set $variables (print "OS_RABBITMQ_ADMIN__" $option) (print "/etc/rabbitmq/certs/" $file) }}
    {{- end }}
  {{- end }}
  {{- $_ := set $jobs "rabbit-init" (dict "weight" 20 "command" (list "deuteron" "provision" "vhost") "variables" $variables) }}
{{- end }}

{{- $admin = $endpoints.identity.auth.admin }}
{{- $variables := dict "OS_KEYSTONE_ADMIN__AUTH_TYPE" "password" "OS_KEYSTONE_ADMIN__AUTH_URL" (include "deuteron.keystoneUrl" .) }}
{{- range $option, $text := pick $admin "username" "password" "project_name" "user_domain_name" "project_domain_name" }}
  {{- $_ := set $variables (print "OS_KEYSTONE_ADMIN__" (upper $option)) $text }}
{{- end }}
{{- if and $manifests.job_ks_user $admin.password }}
  {{- $_ := set $jobs "ks-user" (dict "weight" 20 "command" (list "deuteron" "provision" "users") "variables" $variables) }}
{{- end }}
{{- if and $manifests.job_ks_endpoints $admin.password }}
  {{- $command := list "deuteron" "provision" "endpoints" "--internal" (include "deuteron.apiUrl" .) "--public" (include "deuteron.publicUrl" .) }}
  {{- $_ := set $jobs "ks-endpoints" (dict "weight" 20 "command" $command "variables" $variables) }}
{{- end }}
{{- toJson $jobs }}
{{- end }}
