{{/* (list $ workload map): the workload's entry in one of the maps that are keyed by pod, as {key, value}. */}}
{{- define "deuteron.entry" -}}
{{- $workload := index . 1 }}
{{- $map := last . | default dict }}
{{- $key := or (get $map $workload.key) (eq $workload.kind "DaemonSet") | empty | ternary "neutron_server" $workload.key }}
{{- dict "key" $key "value" (get $map $key) | toJson }}
{{- end }}

{{/* (list $ workload): a list of {volume, mounts}, for all that the chart itself mounts. */}}
{{- define "deuteron.volumes" -}}
{{- $values := (first .).Values }}
{{- $workload := last . }}
{{- $tls := include "deuteron.tls" (first .) | fromJson }}
{{- $control := eq $workload.config "control" }}
- volume: { name: etc, secret: { secretName: {{ $workload.secret }} } }
  mounts:
    - { mountPath: /etc/neutron/neutron.conf, subPath: neutron.conf, readOnly: true }
    {{- if $control }}
    - { mountPath: /etc/neutron/plugins/ml2/ml2_conf.ini, subPath: ml2_conf.ini, readOnly: true }
    - { mountPath: /etc/neutron/policy.yaml, subPath: policy.yaml, readOnly: true }
    {{- if and $values.takeover.beside $values.conf.paste }}
    - { mountPath: /etc/neutron/api-paste.ini, subPath: api-paste.ini, readOnly: true }
    - { mountPath: /etc/neutron/api_audit_map.conf, subPath: api_audit_map.conf, readOnly: true }
    {{- end }}
    {{- end }}
- volume: { name: tmp, emptyDir: {} }
  mounts: [{ mountPath: /tmp }]

{{- with (include "deuteron.entry" (append . $values.pod.etcSources) | fromJson).value }}
- volume: { name: etc-sources, projected: { sources: {{ toJson . }} } }
  mounts: [{ mountPath: /etc/neutron/neutron.conf.d, readOnly: true }]
{{- end }}

{{- if and $tls.server (has $workload.name (list "api-gateway" "check")) }}
- volume: { name: server-certs, secret: { secretName: {{ quote $tls.server }} } }
  mounts: [{ mountPath: /etc/neutron/certs, readOnly: true }]
{{- else if $tls.trust }}
- volume: { name: server-ca, secret: { secretName: {{ quote $tls.trust }}, items: [{ key: ca.crt, path: ca.crt }] } }
  mounts: [{ mountPath: /etc/neutron/certs, readOnly: true }]
{{- end }}
{{- if $tls.ca }}
- volume: { name: ca, secret: { secretName: {{ quote $tls.ca }}, items: [{ key: ca.crt, path: ca.crt }] } }
  mounts: [{ mountPath: /etc/ssl/certs/openstack-helm.crt, subPath: ca.crt, readOnly: true }]
{{- end }}
{{- with $values.secrets.tls.ovn }}
- volume: { name: ovn-certs, secret: { secretName: {{ quote . }} } }
  mounts: [{ mountPath: /etc/ovn/certs, readOnly: true }]
{{- end }}
{{- if and $tls.sql $control }}
- volume: { name: client-certs, secret: { secretName: {{ quote $tls.sql }} } }
  mounts: [{ mountPath: /etc/mysql/certs, readOnly: true }]
{{- end }}
{{- if and $tls.bus (ne $workload.name "metadata-agent") }}
- volume: { name: rabbitmq-certs, secret: { secretName: {{ quote $tls.bus }} } }
  mounts: [{ mountPath: /etc/rabbitmq/certs, readOnly: true }]
{{- end }}

{{- if not $control }}
- volume: { name: state, emptyDir: {} }
  mounts: [{ mountPath: {{ quote $values.conf.neutron.DEFAULT.state_path }} }]
- volume: { name: openvswitch, hostPath: { path: /run/openvswitch } }
  mounts: [{ mountPath: /run/openvswitch }]
- volume: { name: netns, hostPath: { path: /run/netns, type: DirectoryOrCreate } }
  mounts: [{ mountPath: /run/netns, mountPropagation: Bidirectional }]
{{- end }}
{{- end }}

{{/*
(list $ workload): changes with anything that the pod reads at its start. Existing Secrets and ConfigMaps count as they
are in the cluster at the time of the install or upgrade.
*/}}
{{- define "deuteron.checksum" -}}
{{- $root := first . }}
{{- $contents := list (include "deuteron.files" (list $root (last .).config)) }}
{{- range include "deuteron.volumes" . | fromYamlArray | rest }}
  {{- range (.volume.projected).sources | default (list .volume) }}
    {{- with .secret }}{{ $contents = append $contents (lookup "v1" "Secret" $root.Release.Namespace (.name | default .secretName)).data }}{{ end }}
    {{- with .configMap }}{{ $contents = append $contents (lookup "v1" "ConfigMap" $root.Release.Namespace .name).data }}{{ end }}
  {{- end }}
{{- end }}
{{- toJson $contents | sha256sum }}
{{- end }}
