{{- /* Helm asks for no strict validation, so the API server would drop a field that its CRD lacks and carry on. */}}
{{- define "unknownFields" }}
  {{- $schema := .schema }}
  {{- $path := .path }}
  {{- if and (kindIs "map" .value) $schema.properties }}
    {{- range $key, $value := .value }}
      {{- if hasKey $schema.properties $key }}
        {{- include "unknownFields" (dict "schema" (get $schema.properties $key) "value" $value "path" (printf "%s.%s" $path $key)) }}
      {{- else if not (get $schema "x-kubernetes-preserve-unknown-fields") }}
        {{- printf "\n  - %s.%s; use one of: %s" $path $key (keys $schema.properties | sortAlpha | join ", ") }}
      {{- end }}
    {{- end }}
  {{- else if and (kindIs "slice" .value) $schema.items }}
    {{- range $index, $item := .value }}
      {{- include "unknownFields" (dict "schema" $schema.items "value" $item "path" (printf "%s[%d]" $path $index)) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $unknown := "" }}
{{- range $kind, $name := .Values.checkedCrds }}
  {{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
  {{- if not $crd }}
    {{- fail (printf "This cluster has no CRD %s. Install Argo CD first: deploy the hub's stack." $name) }}
  {{- end }}
  {{- range $object := $.Values.objects }}
    {{- range $version := $crd.spec.versions }}
      {{- if and (eq $object.kind $kind) (eq $object.apiVersion (printf "%s/%s" $crd.spec.group $version.name)) }}
        {{- $schema := dig "schema" "openAPIV3Schema" "properties" "spec" (dict) $version }}
        {{- $path := printf "%s %s: spec" $kind $object.metadata.name }}
        {{- $unknown = print $unknown (include "unknownFields" (dict "schema" $schema "value" $object.spec "path" $path)) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if $unknown }}
  {{- fail (print "This cluster's Argo CD would drop these fields, so no object of this release is changed. Correct them, or upgrade Argo CD:" $unknown) }}
{{- end }}
