// A rig with an applied hub and many EKS clusters. The rows that need the same size share one.
const { dedicatedRoleArn, FLEET_ORIGIN, RecordPaths } = require('../../dist/src/base/names');
const { RECORD_VERSION } = require('../../dist/src/stored/record');
const { startRig } = require('../rig');
const setUpRig = require('../rig/jest/setup');
const { fleetOf } = require('./fleet');
const { measureTerraform } = require('./measure');

const REGISTRY = 'bench-registry';
/** The providers start as a user's Terraform starts them. An empty value restores Go's default, which the rig changes. */
const AS_A_USER = { warm: false, env: { GOGC: '', GOMAXPROCS: '' } };
/** For a large apply that is not measured. */
const QUICKLY = { warm: false, env: { GOGC: '600', GOMAXPROCS: '' } };

const rigs = [];
const scenes = new Map();

/** Tells EKS of the clusters. They share the hub's CA, since making a thousand would take minutes. */
async function addClusters(rig, spokes) {
  const { caData, vpc } = rig.cluster('control');
  for (const [name, { account, region }] of Object.entries(spokes)) {
    await rig.addAccount(account);
    const endpoint = `https://${name}.${region}.eks.invalid`;
    const settings = {
      version: '1.34',
      authenticationMode: 'API',
      endpointPublicAccess: true,
      publicAccessCidrs: ['0.0.0.0/0'],
      vpc,
      caData,
    };
    await rig.control('addCluster', { id: name, name, account, region, endpoint, created: true, ...settings });
  }
}

/** Writes what the spokes' stacks would, in a fraction of the time. */
async function writeRecords(rig, spokes) {
  const paths = new RecordPaths('bench');
  const { ssm } = rig.aws();
  const { caData } = rig.cluster('control');
  for (const [id, { account, region }] of Object.entries(spokes)) {
    const roleArn = dedicatedRoleArn('bench', id, { partition: 'aws', account, iam: {} });
    const record = {
      version: RECORD_VERSION,
      origin: FLEET_ORIGIN,
      access: 'aws',
      server: `https://${id}.eks.example.com`,
      caData,
      clusterName: id,
      region,
      kubernetesVersion: '1.34',
      vpcId: 'vpc-0123456789abcdef0',
      admittedRoleArns: [roleArn],
    };
    const Value = JSON.stringify(record);
    await ssm.putParameter({ Name: paths.cluster(account, id), Type: 'String', Value, Overwrite: true });
  }
}

/** Gives `{ rig, fleet, project }`. Whoever deploys the spokes sets `hasRecords` on it. */
async function sceneOf(size) {
  if (scenes.has(size)) return scenes.get(size);
  await setUpRig();
  const rig = await startRig({ clusters: { control: {} } });
  rigs.push(rig);
  const described = fleetOf(size.spokes, size.accounts);
  const fleet = { ...described, hub: { ...described.hub, argocd: rig.chart, propagationSeconds: 0 } };
  await addClusters(rig, fleet.spokes);
  const project = rig.project({ fleet });
  await project.synth();
  await project.apply('bench-hub', { warm: false });
  scenes.set(size, { rig, fleet, project, hasRecords: false });
  return scenes.get(size);
}

async function sceneWithRecords(size) {
  const scene = await sceneOf(size);
  if (!scene.hasRecords) await writeRecords(scene.rig, scene.fleet.spokes);
  return Object.assign(scene, { hasRecords: true });
}

const stopScenes = () => Promise.all(rigs.map((rig) => rig.stop()));

/** Measures a `plan` or an `apply`, and fails unless it prints what is expected. */
async function measureCommand(project, command, stack, expected) {
  // Any command initializes the stack if it has to, and that is not part of the measurement.
  await project.terraform(stack, ['version'], AS_A_USER);
  const { result, ...measured } = await measureTerraform(() => project[command](stack, AS_A_USER));
  if (!expected.test(result.text))
    throw new Error(`the ${command} of ${stack} went wrong:\n${result.text.slice(-3000)}`);
  return measured;
}

module.exports = { measureCommand, QUICKLY, REGISTRY, sceneOf, sceneWithRecords, stopScenes };
