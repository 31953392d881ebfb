global:
  podAnnotations: {}
configs:
  cm: {}
  params: {}
controller:
  name: application-controller
  replicas: 1
  podAnnotations: {}
  serviceAccount: { create: true, name: argocd-application-controller, annotations: {} }
server:
  name: server
  replicas: 1
  podAnnotations: {}
  serviceAccount: { create: true, name: argocd-server, annotations: {} }
applicationSet:
  name: applicationset-controller
  replicas: 1
  podAnnotations: {}
  serviceAccount: { create: true, name: argocd-applicationset-controller, annotations: {} }
repoServer:
  name: repo-server
  replicas: 1
  podAnnotations: {}
  serviceAccount: { create: true, name: '', annotations: {} }
