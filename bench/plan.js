// The registry's plan on the end-to-end rig, with the providers started as a user's Terraform starts them.
const { RecordPaths, RECORD_VERSION, FLEET_ORIGIN } = require('../dist/src/model/record');
const { startRig } = require('../test/rig');
const setUpRig = require('../test/rig/jest/setup');
const { fleetOf } = require('./fleet');
const { measureTerraform } = require('./measure');

const CLUSTERS = 1000;
const REGISTRY = 'bench-registry';
const paths = new RecordPaths('bench');

/** Writes what the spokes' own stacks would: applying a thousand of them would take hours. */
async function publishRecords(rig, spokes) {
  const { ssm } = rig.aws();
  const { caData } = rig.cluster('control');
  for (const [id, { account, region }] of Object.entries(spokes)) {
    const record = {
      ...{ version: RECORD_VERSION, origin: FLEET_ORIGIN, access: 'aws', server: `https://${id}.eks.example.com` },
      ...{ caData, clusterName: id, region, kubernetesVersion: '1.34', vpcId: 'vpc-0123456789abcdef0' },
    };
    await ssm.putParameter({ Name: paths.cluster(account, id), Type: 'String', Value: JSON.stringify(record) });
  }
}

async function measurePlan(project, stack, expected) {
  const initialized = await project.terraform(stack, ['version'], { warm: false });
  if (initialized.code !== 0) throw new Error(initialized.text);
  // An empty value restores Go's default, which the rig changes.
  const options = { warm: false, env: { GOGC: '', GOMAXPROCS: '' } };
  const { result, ...measured } = await measureTerraform(() => project.plan(stack, options));
  if (!expected.test(result.text)) throw new Error(`the plan of ${stack} went wrong:\n${result.text.slice(-3000)}`);
  return { ...measured, plan: result };
}

/** `applied` adds the plan of a registry whose secrets exist already, which takes minutes to set up. */
async function benchPlan({ applied }) {
  await setUpRig();
  const rig = await startRig({ clusters: { control: {} } });
  try {
    const fleet = fleetOf(CLUSTERS);
    const project = rig.project({
      fleet: { ...fleet, hub: { ...fleet.hub, argocd: rig.chart, propagationSeconds: 0 } },
    });
    await project.synth();
    await project.apply('bench-hub');
    await publishRecords(rig, fleet.spokes);

    const listing = rig.project({
      stacks: {
        listing: {
          provider: { aws: {} },
          data: { aws_ssm_parameters_by_path: { all: { path: paths.clusters, recursive: true } } },
          output: { count: { value: '${length(data.aws_ssm_parameters_by_path.all.names)}' } },
        },
      },
    });
    await listing.synth();
    const base = await measurePlan(listing, 'listing', new RegExp(`count = ${CLUSTERS}`));
    const registry = await measurePlan(project, REGISTRY, new RegExp(`Plan: ${CLUSTERS + 2} to add`));
    const compared = { base: { ...base, name: 'only listing' } };
    const results = [
      { work: 'Registry plan, 1,000 clusters', ...registry, ...compared, maxRatio: 4, maxMegabytes: 1500 },
    ];
    if (!applied) return results;

    await project.apply(REGISTRY, { warm: false, plan: registry.plan });
    const again = await measurePlan(project, REGISTRY, /No changes/);
    return [...results, { work: 'The same, once applied', ...again, ...compared }];
  } finally {
    await rig.stop();
  }
}

module.exports = { benchPlan };
