{{/* (list $ workload): the template of a Deployment's, DaemonSet's or Job's pods. */}}
{{- define "deuteron.podTemplate" -}}
{{- $root := first . }}
{{- $annotations := $root.Values.annotations.pod }}
{{- $own := (include "deuteron.entry" (append . $annotations) | fromJson).value | default dict }}
{{- $checksum := dict "checksum/config" (include "deuteron.checksum" .) -}}
metadata:
  labels: {{- include "deuteron.labels" (list $root (last .).name) | nindent 4 }}
  annotations: {{- merge $checksum $own ($annotations.default | default dict) | toYaml | nindent 4 }}
spec: {{- include "deuteron.podSpec" . | nindent 2 }}
{{- end }}

{{/* The same arguments. */}}
{{- define "deuteron.podSpec" -}}
{{- $root := first . }}
{{- $workload := last . }}
{{- $values := $root.Values }}
{{- $pod := $values.pod }}
{{- $gateway := eq $workload.name "api-gateway" }}
{{- $security := $pod.security_context.neutron_server }}
{{- $sidecars := $gateway | ternary $pod.extraContainers.neutron_server list }}
{{- $volumes := include "deuteron.volumes" . | fromYamlArray }}
{{- $entry := include "deuteron.entry" (append . $pod.mounts) | fromJson }}
{{- $extra := get ($entry.value | default dict) $entry.key | default dict -}}

automountServiceAccountToken: false
enableServiceLinks: false
terminationGracePeriodSeconds: {{ $pod.lifecycle.termination_grace_period.server.timeout }}
{{- with $values.images.pull_secrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with (include "deuteron.entry" (append . $pod.priorityClassName) | fromJson).value }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with $workload.nodes.node_selector_key }}
nodeSelector:
  {{ quote . }}: {{ quote $workload.nodes.node_selector_value }}
{{- end }}
{{- if $pod.tolerations.neutron.enabled }}
tolerations: {{- toYaml $pod.tolerations.neutron.tolerations | nindent 2 }}
{{- end }}

{{- if eq $workload.kind "DaemonSet" }}
hostNetwork: true
dnsPolicy: ClusterFirstWithHostNet
{{- /* The pod's first process then reaps the daemons that the agent has started. */}}
shareProcessNamespace: true
securityContext: { runAsUser: 0, runAsGroup: 0 }
{{- else }}
{{- $users := list (toString $security.pod.runAsUser) }}
{{- range $sidecars }}{{ $users = append $users (toString (.securityContext).runAsUser) }}{{ end }}
securityContext: {{- merge (dict "runAsNonRoot" (not (has "0" $users))) $security.pod | toYaml | nindent 2 }}
{{- end }}
{{- if eq $workload.kind "Deployment" }}
affinity: {{- include "deuteron.antiAffinity" . | nindent 2 }}
{{- else if not $workload.port }}
restartPolicy: Never
{{- end }}

containers:
  - name: {{ $workload.name }}
    image: {{ coalesce $values.images.tags.deuteron (get $values.images.tags $workload.image) $values.images.tags.neutron_server | quote }}
    imagePullPolicy: {{ $values.images.pull_policy }}
    command: {{ toJson $workload.command }}
    terminationMessagePolicy: FallbackToLogsOnError
    {{- if eq $workload.kind "DaemonSet" }}
    {{- /* It makes network namespaces, and shares their mounts with the node. */}}
    securityContext: { privileged: true, readOnlyRootFilesystem: true }
    {{- else }}
    securityContext: {{- toYaml $security.container.neutron_server | nindent 6 }}
    {{- end }}
    {{- if $pod.resources.enabled }}
    resources: {{- toYaml $workload.resources | nindent 6 }}
    {{- end }}
    {{- with include "deuteron.env" . }}
    env: {{- trim . | nindent 6 }}
    {{- end }}
    {{- if $workload.port }}
    ports:
      - { name: health, containerPort: {{ $workload.port }} }
      {{- if $gateway }}
      - { name: api, containerPort: {{ include "deuteron.apiPort" $root }} }
      {{- end }}
    {{- include "deuteron.probes" . | trim | nindent 4 }}
    {{- end }}
    {{- if $gateway }}
    {{- /* Requests keep coming until every node has heard that this pod is leaving. */}}
    lifecycle: { preStop: { sleep: { seconds: 5 } } }
    {{- end }}
    volumeMounts:
      {{- range $each := $volumes }}
      {{- range $each.mounts }}
      - {{ set . "name" $each.volume.name | toJson }}
      {{- end }}
      {{- end }}
      {{- range $extra.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
  {{- range $sidecars }}
  - {{ toJson . }}
  {{- end }}
volumes:
  {{- range $volumes }}
  - {{ toJson .volume }}
  {{- end }}
  {{- /* Genestack mounts a Secret that exists only where OVN has TLS. A file that is needed and missing fails the check. */}}
  {{- range $extra.volumes }}
  {{- if and .secret (not (hasKey .secret "optional")) }}{{ $_ := set .secret "optional" true }}{{ end }}
  - {{ toJson . }}
  {{- end }}
  {{- range $gateway | ternary $pod.extraVolumes.neutron_server list }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{- define "deuteron.env" -}}
{{- $tls := include "deuteron.tls" (first .) | fromJson }}
{{- $workload := last . }}
{{- if $workload.port }}
- { name: OS_DEUTERON__HEALTH_HOST, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
- { name: OS_DEUTERON__HEALTH_PORTS, value: "{{ $workload.name }}:{{ $workload.port }}" }
{{- end }}
{{- if and $tls.server (has $workload.name (list "api-gateway" "check")) }}
- { name: OS_DEFAULT__USE_SSL, value: "true" }
- { name: OS_SSL__CERT_FILE, value: /etc/neutron/certs/tls.crt }
- { name: OS_SSL__KEY_FILE, value: /etc/neutron/certs/tls.key }
{{- end }}
{{- if eq $workload.config "control" }}
  {{- range $name, $_ := merge (include "deuteron.passwordVariables" (first .) | fromJson) ($workload.variables | default dict) }}
- { name: {{ $name }}, valueFrom: { secretKeyRef: { name: {{ $workload.secret }}, key: {{ $name }} } } }
  {{- end }}
{{- end }}
{{- if $tls.ca }}
- { name: NODE_EXTRA_CA_CERTS, value: /etc/ssl/certs/openstack-helm.crt }
{{- end }}
{{- end }}

{{/*
A service is ready while it can use all that it depends on. A gateway must be so once, which holds back a rollout with a
wrong address. After that it only has to listen: were RabbitMQ's absence to unready every gateway, reads would stop too.
*/}}
{{- define "deuteron.probes" -}}
{{- $probes := (first .).Values.pod.probes.server.server }}
{{- $gateway := eq (last .).name "api-gateway" }}
startupProbe:
  httpGet: { port: health, path: {{ $gateway | ternary "/readyz" "/healthz" }} }
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 150
{{- if $probes.liveness.enabled }}
livenessProbe: {{- merge (dict "httpGet" (dict "port" "health" "path" "/healthz")) $probes.liveness.params | toYaml | nindent 2 }}
{{- end }}
{{- if $probes.readiness.enabled }}
{{- $action := $gateway | ternary (dict "tcpSocket" (dict "port" ((first .).Values.network.server.target_port | default "api"))) (dict "httpGet" (dict "port" "health" "path" "/readyz")) }}
readinessProbe: {{- merge $action $probes.readiness.params | toYaml | nindent 2 }}
{{- end }}
{{- end }}

{{- define "deuteron.antiAffinity" -}}
{{- $anti := (first .).Values.pod.affinity.anti }}
{{- $workload := last . }}
{{- $type := get $anti.type $workload.short | default $anti.type.default }}
{{- $term := dict
  "topologyKey" (get $anti.topologyKey $workload.short | default $anti.topologyKey.default)
  "labelSelector" (dict "matchLabels" (include "deuteron.selector" (list (first .) $workload.name) | fromYaml)) }}
{{- if hasPrefix "preferred" $type }}
  {{- $term = dict "weight" (get $anti.weight $workload.short | default $anti.weight.default) "podAffinityTerm" $term }}
{{- end }}
{{- dict "podAntiAffinity" (dict $type (list $term)) | toYaml }}
{{- end }}
