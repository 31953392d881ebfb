# A whole platform in three accounts. docs/add-ons.md lists what it expects to exist.
version: 2
name: acme
backend: { s3: { bucket: acme-state, region: eu-west-1 } }

accounts:
  platform: { id: '111111111111', deployRole: terraform, region: eu-west-1 }
  staging: { id: '333333333333', deployRole: terraform, region: eu-west-1, labels: { environment: staging } }
  prod: { id: '222222222222', deployRole: terraform, region: eu-west-1, labels: { environment: prod } }

# A cluster is one line. It gets its access, four add-ons with their roles, and each team that selects it.
spokes:
  shop-staging: { account: staging, labels: { purpose: web } }
  shop-eu: { account: prod, labels: { purpose: web } }
  batch-us: { account: prod, region: us-east-1, labels: { purpose: batch } }

teams:
  shop:
    sourceRepos: [&charts 111111111111.dkr.ecr.eu-west-1.amazonaws.com/charts]
    clusterSelector: { purpose: web }
    namespaces: [shop]
    admins: [shop-leads]
    viewers: [shop-team]
    principals: { developers: { permissionSet: ShopDev, policy: edit } }
  search:
    sourceRepos: [*charts]
    clusterSelector: { purpose: [web, batch] }
    namespaces: [search]
    admins: [search-team]
    principals: { developers: { permissionSet: SearchDev, policy: view } }

spokeDefaults:
  annotations: &annotations
    domain: { ssm: /acme/domain } # read in each cluster's own account and region
  podRoles: &podRoles
    aws_load_balancer_controller:
      namespace: kube-system
      serviceAccount: aws-load-balancer-controller
      managedPolicies: [load-balancer-controller] # made in each account from the policy that the project publishes
    external_dns:
      namespace: external-dns
      serviceAccount: external-dns
      policy:
        Statement:
          - Effect: Allow
            Action: ['route53:ChangeResourceRecordSets', 'route53:ListResourceRecordSets', 'route53:ListTagsForResources']
            Resource: 'arn:aws:route53:::hostedzone/*'
          - { Effect: Allow, Action: 'route53:ListHostedZones*', Resource: '*' }
    karpenter:
      namespace: kube-system
      serviceAccount: karpenter
      nodeRole: {}
      queue: {}
      # To launch nodes, replace this with policyFile: cloudformation.yaml, as your version of Karpenter publishes it.
      policy:
        Statement:
          - Effect: Allow
            Action: ec2:TerminateInstances
            Resource: 'arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*'
            Condition: { StringEquals: { 'aws:ResourceTag/kubernetes.io/cluster/${ClusterName}': owned } }
          - Effect: Allow
            Action: eks:DescribeCluster
            Resource: 'arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/${ClusterName}'
    external_secrets:
      namespace: external-secrets
      serviceAccount: external-secrets
      policy:
        Statement:
          - Effect: Allow
            Action: ['secretsmanager:GetSecretValue', 'secretsmanager:DescribeSecret']
            Resource: 'arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:clusters/${ClusterName}/*'

hub:
  cluster: control
  account: platform
  labels: { environment: platform }
  annotations: *annotations
  podRoles: *podRoles
  secrets:
    okta: { ssm: /acme/okta } # a SecureString: {"clientSecret": "..."}
  argocd:
    version: 10.1.1
    values:
      global: { domain: argocd.example.com }
      configs:
        params:
          server.insecure: true # the load balancer ends TLS
          applicationsetcontroller.enable.progressive.syncs: true
        cm:
          admin.enabled: false
          oidc.config: |
            name: Okta
            issuer: https://acme.okta.example.com
            clientID: argocd
            clientSecret: $okta:clientSecret
            requestedScopes: [openid, profile, email, groups]
        # Without a default role, people see only what this or a project's role grants.
        rbac: { policy.csv: 'g, platform-team, role:admin' }
      server:
        ingress:
          enabled: true
          ingressClassName: alb
          annotations:
            alb.ingress.kubernetes.io/scheme: internal
            alb.ingress.kubernetes.io/target-type: ip
            alb.ingress.kubernetes.io/listen-ports: '[{"HTTPS": 443}]'

repositories:
  charts: { url: *charts, type: helm, credentials: { ecr: true } }

lockDefaultProject: true
projects:
  add-ons:
    sourceRepos:
      - &eksCharts https://aws.github.io/eks-charts
      - &externalDnsCharts https://kubernetes-sigs.github.io/external-dns
      - &karpenterCharts public.ecr.aws/karpenter
      - &externalSecretsCharts https://charts.external-secrets.io
      - *charts
    clusters: [in-cluster]
    clusterSelector: {} # every spoke
    clusterResourceWhitelist: [{ group: '*', kind: '*' }]

# A change reaches staging first, and the next step once all of those are healthy.
x-staged: &staged
  template: { metadata: { labels: { environment: '{{ .metadata.labels.environment }}' } } }
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions: [{ key: environment, operator: In, values: [staging] }]
        - matchExpressions: [{ key: environment, operator: In, values: [platform, prod] }]
          maxUpdate: 1

x-add-on: &addOn
  <<: *staged
  project: add-ons
  clusterSelector: {} # every cluster, the hub included
  syncPolicy: { syncOptions: [CreateNamespace=true, ServerSideApply=true] }

# With Pod Identity a chart needs no role's ARN, only the namespace and the service account that the role trusts.
applicationSets:
  load-balancer-controller:
    <<: *addOn
    namespace: '{{ .metadata.annotations.aws_load_balancer_controller_namespace }}'
    source:
      repoURL: *eksCharts
      chart: aws-load-balancer-controller
      targetRevision: 1.13.4
      helm:
        releaseName: aws-load-balancer-controller
        valuesObject:
          serviceAccount: { name: '{{ .metadata.annotations.aws_load_balancer_controller_service_account }}' }
          clusterName: '{{ .metadata.annotations.aws_cluster_name }}'
          region: '{{ .metadata.annotations.aws_region }}'
          vpcId: '{{ .metadata.annotations.aws_vpc_id }}'
    # The chart makes a new certificate for its webhook whenever it is rendered.
    ignoreDifferences:
      - { kind: Secret, name: aws-load-balancer-tls, jsonPointers: [/data] }
      - { group: admissionregistration.k8s.io, kind: '*', jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle'] }
  external-dns:
    <<: *addOn
    namespace: '{{ .metadata.annotations.external_dns_namespace }}'
    source:
      repoURL: *externalDnsCharts
      chart: external-dns
      targetRevision: 1.19.0
      helm:
        releaseName: external-dns
        valuesObject:
          serviceAccount: { name: '{{ .metadata.annotations.external_dns_service_account }}' }
          domainFilters: ['{{ .metadata.annotations.domain }}']
          txtOwnerId: '{{ .name }}'
          env: [{ name: AWS_REGION, value: '{{ .metadata.annotations.aws_region }}' }]
  karpenter:
    <<: *addOn
    namespace: '{{ .metadata.annotations.karpenter_namespace }}'
    source:
      repoURL: *karpenterCharts
      chart: karpenter
      targetRevision: 1.8.0
      helm:
        releaseName: karpenter
        valuesObject:
          serviceAccount: { name: '{{ .metadata.annotations.karpenter_service_account }}' }
          settings:
            clusterName: '{{ .metadata.annotations.aws_cluster_name }}'
            interruptionQueue: '{{ .metadata.annotations.karpenter_sqs_queue_name }}'
  # The company's own chart, with the EC2NodeClass and the NodePools.
  node-pools:
    <<: *addOn
    namespace: '{{ .metadata.annotations.karpenter_namespace }}'
    source:
      repoURL: *charts
      chart: node-pools
      targetRevision: 1.0.0
      helm:
        releaseName: node-pools
        valuesObject: { role: '{{ .metadata.annotations.karpenter_node_iam_role_name }}' }
  external-secrets:
    <<: *addOn
    namespace: '{{ .metadata.annotations.external_secrets_namespace }}'
    source:
      repoURL: *externalSecretsCharts
      chart: external-secrets
      targetRevision: 0.19.2
      helm:
        releaseName: external-secrets
        valuesObject:
          serviceAccount: { name: '{{ .metadata.annotations.external_secrets_service_account }}' }
  shop:
    <<: *staged
    project: shop
    clusterSelector: { purpose: web }
    namespace: shop
    source:
      repoURL: *charts
      chart: shop
      targetRevision: 1.4.0
      helm:
        releaseName: shop
        valuesObject: { host: 'shop.{{ .metadata.annotations.domain }}' }
  search:
    <<: *staged
    project: search
    clusterSelector: { purpose: [web, batch] }
    namespace: search
    source: { repoURL: *charts, chart: search, targetRevision: 2.0.0, helm: { releaseName: search } }
