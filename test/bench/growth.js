// Ten times the sets, teams, repositories or spokes with tokens in the usual fleet: its synth, and then the registry's first plan.
const { numbered, scaled, setOf, USUAL } = require('./fleet');
const { tenfold } = require('./report');
const { measureCommand, REGISTRY, sceneWithRecords } = require('./scene');
const { measureSynth } = require('./synth');

const SMALLER = scaled(50);

/** Each team has a namespace on a fiftieth of the spokes, and a role that may edit it. */
const teamOf = (index) => ({
  sourceRepos: [`https://git.example.com/team-${index}/*`],
  clusterSelector: { team: `team-${index % Math.min(50, USUAL.spokes)}` },
  namespaces: [`team-${index}`],
  admins: [`team-${index}-leads`],
  principals: { devs: { permissionSet: `Team${index}`, policy: 'edit' } },
});

const tokenParameterOf = (index) => `/bench/tokens/${index}`;
const tokenSpokeOf = (index) => ({
  access: 'stored-token',
  server: `https://edge-${index}.example.com`,
  tokenParameter: tokenParameterOf(index),
});

const KINDS = {
  sets: (count) => ({ applicationSets: numbered('app', count, setOf) }),
  repositories: (count) => ({
    repositories: numbered('repository', count, (index) => ({ url: `https://git.example.com/${index}.git` })),
  }),
  teams: (count) => ({ teams: numbered('team', count, teamOf) }),
  'token spokes': (count, { spokes }) => ({ spokes: { ...spokes, ...numbered('edge', count, tokenSpokeOf) } }),
};

async function measure(rig, fleet) {
  const project = rig.project();
  // The synth writes into the project, so that it need not run twice.
  const synth = measureSynth(fleet, project.dir);
  const plan = await measureCommand(project, 'plan', REGISTRY, /Plan: \d+ to add/);
  return { seconds: synth.seconds + plan.seconds, megabytes: Math.max(synth.megabytes, plan.megabytes) };
}

async function* benchGrowth() {
  const { rig, fleet } = await sceneWithRecords(USUAL);
  for (let index = 0; index < 10 * SMALLER; index++)
    await rig.aws().ssm.putParameter({ Name: tokenParameterOf(index), Type: 'SecureString', Value: `token-${index}` });
  for (const [things, keysOf] of Object.entries(KINDS)) {
    const base = await measure(rig, { ...fleet, ...keysOf(SMALLER, fleet) });
    const ours = await measure(rig, { ...fleet, ...keysOf(10 * SMALLER, fleet) });
    yield tenfold('Synth and plan', things, SMALLER, base, ours);
  }
}

module.exports = { benchGrowth };
