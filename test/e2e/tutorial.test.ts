// Runs each command of docs/tutorial.md with the packed library, and compares its output with the page. In order.
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { startRig } from '../rig';
import { samples } from '../unit/support/docs';
import { SHOP_ACCOUNT } from './support/fleet';
import { fragments } from './support/fragments';
import { configMap } from './support/objects';
import { packedProject } from './support/packed';
import { pathWithRememberedTokens } from './support/remembered-tokens';

const EXAMPLE_REPOSITORY = 'https://github.com/argoproj/argocd-example-apps.git';

/** A command starts with `$ `. The lines after it are its output. */
const steps = samples('console', 'docs/tutorial.md')
  .flatMap(({ code }) => [...code.matchAll(/^\$ (.*)((?:\n(?!\$ ).+)*)/gm)])
  .map(([, command, output]) => ({ command, shown: output.split('\n').slice(1) }));

let rig, packed, repo, argocd, env, cwd;

beforeAll(async () => {
  [rig, packed] = await Promise.all([
    startRig({ clusters: { control: {}, shop: { account: SHOP_ACCOUNT } } }),
    packedProject(),
  ]);
  repo = await rig.gitRepo({ 'guestbook/map.yaml': configMap('guestbook-ui') });
  // In place of a clone, this folder has the packed library installed.
  cwd = rig.folder('clone');
  linkPackages();
  env = {
    ...rig.fastTerraformEnv,
    ...(await rig.warmProviders.env()),
    PATH: pathWithRememberedTokens(rig),
    CDKTF_AUTO_APPROVE: 'true',
    // Locking would ask Terraform's registry, and npx must never fetch a package.
    CDKTF_SKIP_PROVIDER_LOCK: 'true',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
});
afterAll(async () => {
  packed?.remove();
  await rig?.stop();
});

/** `packedProject` has run `npm install` on what `init` writes. */
const linkPackages = () => fs.symlinkSync(path.dirname(packed.packageDir), path.join(cwd, 'node_modules'));

function editFleet(from, to) {
  const file = path.join(cwd, 'fleet.ts');
  const source = fs.readFileSync(file, 'utf8');
  expect(source).toContain(from);
  fs.writeFileSync(
    file,
    source.replace(from, () => to),
  );
}

/** Steps 2 and 3, which the reader does in an editor. */
function addThePagesCode() {
  const code = fragments('docs/tutorial.md').join('\n').replaceAll(EXAMPLE_REPOSITORY, repo.url);
  editFleet('return hub;', `${code}\nreturn hub;`);
}

/** Gives what the command printed. Only what needs the internet or a kubelet differs from the page. */
async function perform(command) {
  if (command === 'npm install') {
    linkPackages();
    return '';
  }
  if (command.startsWith('cd ')) {
    cwd = path.resolve(cwd, command.slice(3));
    return '';
  }
  const deploys = command.includes('cdktf deploy');
  if (command === 'npm run synth') addThePagesCode();
  if (deploys) editFleet("{ version: '10.1.1' }", JSON.stringify(rig.chart));
  const { code, stdout, stderr } = await rig.run('bash', ['-ec', command], { cwd, env });
  expect({ command, failure: code === 0 ? undefined : stdout + stderr }).toEqual({ command });
  if (deploys) argocd = await rig.startArgoCd('control');
  return stripVTControlCharacters(stdout + stderr);
}

/** Each line that the page shows must be a whole line of the output, in the same order. */
function patternOf(shown) {
  const literal = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const line = (text) =>
    literal(text)
      .replace(/ ?… ?/g, '.*')
      .replace(/(?<=\S) +/g, ' +');
  const lines = shown.filter((text) => text !== '…').map((text) => `^${line(text)} *$`);
  return new RegExp(lines.join('[^]*?'), 'm');
}

test.each(steps)('$command', async ({ command, shown }) => {
  expect(await perform(command)).toMatch(patternOf(shown));
});

test('the guestbook reached the spoke, and outlives the fleet', async () => {
  await argocd.stop();
  expect(await rig.cluster('shop').get('configmap', 'guestbook-ui', 'default')).toBeDefined();
  expect(await rig.inventory()).toEqual({ roles: [], accessEntries: [], associations: [], parameters: [] });
});
