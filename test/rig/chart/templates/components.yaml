{{- $derived := ternary .Release.Name (printf "%s-argocd" .Release.Name) (contains "argocd" .Release.Name) }}
{{- $fullname := .Values.fullnameOverride | default $derived }}
{{- range $key := list "controller" "server" "applicationSet" "repoServer" }}
{{- $component := index $.Values $key }}
{{- $name := printf "%s-%s" $fullname $component.name }}
{{- $account := $component.serviceAccount.name | default (ternary $name "default" $component.serviceAccount.create) }}
{{- $labels := dict "app.kubernetes.io/part-of" "argocd" "app.kubernetes.io/component" $component.name "app.kubernetes.io/name" (printf "argocd-%s" $component.name) }}
{{- if $component.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  namespace: {{ $.Release.Namespace }}
  labels: {{ toJson $labels }}
  annotations: {{ toJson $component.serviceAccount.annotations }}
{{- end }}
---
apiVersion: apps/v1
kind: {{ eq $key "controller" | ternary "StatefulSet" "Deployment" }}
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{ toJson $labels }}
spec:
  replicas: {{ $component.replicas }}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations: {{ mergeOverwrite (deepCopy $.Values.global.podAnnotations) $component.podAnnotations | toJson }}
    spec:
      serviceAccountName: {{ $account }}
      containers:
        - name: {{ $component.name }}
          image: never-runs
{{- end }}
