const REGIONS = ['eu-west-1', 'us-east-1', 'ap-southeast-2'];

/** Shrinks every large size, to try a change quickly. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const scaled = (count) => Math.max(2, Math.round(count * SCALE));
const USUAL = { spokes: scaled(100), accounts: 4 };
const LARGE = { spokes: scaled(1000), accounts: 20 };

/** An object with the keys `<name>-0`, `<name>-1` and so on. */
const numbered = (name, count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${name}-${index}`, make(index)]));

/** A hub and `count` EKS spokes, spread over accounts and regions, each with its own role and labels. */
function fleetOf(count, accounts = LARGE.accounts) {
  const spoke = (index) => {
    const account = String(200_000_000_000 + (index % accounts));
    return {
      account,
      region: REGIONS[index % REGIONS.length],
      deployRole: `arn:aws:iam::${account}:role/terraform`,
      labels: { environment: index % 2 ? 'prod' : 'dev', team: `team-${index % 50}` },
    };
  };
  return {
    version: 2,
    name: 'bench',
    hub: { cluster: 'control', account: '111111111111', region: 'eu-west-1', argocd: { version: '10.1.1' } },
    spokes: numbered('spoke', count, spoke),
  };
}

/** Half of the sets reach every cluster, and the others half of them. */
function setOf(index) {
  const valuesObject = { cluster: '{{ .name }}', team: '{{ index .metadata.labels "team" | default "none" | upper }}' };
  return {
    clusterSelector: index % 2 ? { environment: 'prod' } : {},
    namespace: `app-${index}`,
    source: {
      repoURL: 'https://git.example.com/apps.git',
      path: `app-${index}`,
      helm: { releaseName: 'app', valuesObject },
    },
  };
}

module.exports = { fleetOf, LARGE, numbered, SCALE, scaled, setOf, USUAL };
