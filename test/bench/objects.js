// One change among many Applications, against a bare root with the same objects.
const { writeFiles } = require('../rig/files');
const { scaled } = require('./fleet');
const { inTurns } = require('./measure');
const { writeReadingRoot } = require('./reading-root');
const { counted } = require('./report');
const { measureCommand, QUICKLY, REGISTRY, sceneOf } = require('./scene');

const APPLICATIONS = scaled(1000);
const ONE_CHANGE = /0 added, 1 changed, 0 destroyed/;

const mapApplications = (revisionOfFirst, convert) =>
  Object.fromEntries(
    Array.from({ length: APPLICATIONS }, (_, index) => {
      const name = `app-${index}`;
      const targetRevision = index === 0 ? revisionOfFirst : 'main';
      return [name, convert(name, { repoURL: 'https://git.example.com/apps.git', path: name, targetRevision })];
    }),
  );

/** The login that the registry uses too: the endpoint from EKS, and a token from the AWS CLI. */
const EKS_LOGIN = {
  data: { aws_eks_cluster: { hub: { name: 'control' } } },
  provider: {
    aws: {},
    kubectl: {
      host: '${data.aws_eks_cluster.hub.endpoint}',
      cluster_ca_certificate: '${base64decode(data.aws_eks_cluster.hub.certificate_authority[0].data)}',
      load_config_file: false,
      exec: {
        api_version: 'client.authentication.k8s.io/v1beta1',
        command: 'aws',
        args: ['eks', 'get-token', '--cluster-name', 'control', '--output', 'json'],
      },
    },
  },
};

function bareRoot(revision) {
  const manifestOf = (name, source) =>
    JSON.stringify({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name, namespace: 'by-hand' },
      spec: { project: 'default', destination: { name: 'in-cluster', namespace: name }, source },
    });
  const applied = { server_side_apply: true, force_conflicts: true };
  return {
    ...EKS_LOGIN,
    locals: { applications: mapApplications(revision, manifestOf) },
    resource: {
      kubectl_manifest: { applications: { for_each: '${local.applications}', yaml_body: '${each.value}', ...applied } },
    },
  };
}

async function* benchObjects() {
  const { rig, fleet, project } = await sceneOf({ spokes: 0 });
  await rig.cluster('control').apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'by-hand' } });
  const bare = rig.project();
  const toApplication = (name, source) => ({ cluster: 'in-cluster', namespace: name, source });
  const writeOurs = (revision) =>
    project.synth({ fleet: { ...fleet, applications: mapApplications(revision, toApplication) } });
  const writeBare = (revision) => bare.synth({ stacks: { root: bareRoot(revision) } });
  await Promise.all([writeOurs('main'), writeBare('main')]);
  await Promise.all([project.apply(REGISTRY, QUICKLY), bare.apply('root', QUICKLY)]);

  const reading = rig.project();
  const writeFloor = async (revision) => {
    await writeReadingRoot(reading, bareRoot(revision), project);
    writeFiles(reading.stackDir('root'), { 'terraform.tfstate': bare.state('root').text });
  };
  const [ours, base, floor] = await inTurns(
    120,
    (round) => writeOurs(`v${round}`).then(() => measureCommand(project, 'apply', REGISTRY, ONE_CHANGE)),
    (round) => writeBare(`v${round}`).then(() => measureCommand(bare, 'apply', 'root', ONE_CHANGE)),
    (round) => writeFloor(`floor-${round}`).then(() => measureCommand(reading, 'apply', 'root', ONE_CHANGE)),
  );
  yield {
    work: `One change among ${counted(APPLICATIONS)} Applications`,
    ours,
    against: 'Bare root',
    base,
    floor,
    target: 1.2,
  };
}

module.exports = { benchObjects };
