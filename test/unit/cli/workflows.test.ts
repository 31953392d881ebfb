// The workflows of several fleets, run against a stand-in for GitHub. The steps that need AWS run on the rig.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import YAML from 'yaml';
import { mergeDocuments } from '../../../src/base/documents';
import { awaitedDeployer, readDeployers } from '../../../src/cli/pipeline/deployers';
import { namesOnGitHub } from '../../../src/cli/pipeline/github-names';
import { GitHub } from '../../e2e/support/github';
import { FLEET, GitProject } from './git-project';

const fleetNamed = (name: string, more = {}) =>
  mergeDocuments(FLEET, {
    name,
    backend: { s3: { bucket: 'acme-state', region: 'eu-west-1' } },
    spokeDefaults: { planRole: 'plan' },
    ...more,
  });
const VARIABLES = ['NON_PROD', 'PROD'].flatMap((fleet) => [`${fleet}_PLAN_ROLE`, `${fleet}_DEPLOY_ROLE`]);

let project: GitProject, github: GitHub, printed: string;

const write = (fleet: string, ...args: string[]) => project.cli('pipeline', 'github', '--fleet', fleet, ...args);
const pathOf = (name: string) => path.join(project.root, '.github/workflows', `${name}.yml`);
const read = (name: string) => YAML.parse(fs.readFileSync(pathOf(name), 'utf8'));

beforeAll(() => {
  project = new GitProject('fleets');
  const fleets = { 'non-prod.yaml': fleetNamed('non-prod'), 'prod.yaml': fleetNamed('prod') };
  project.commit({ ...fleets, 'package-lock.json': {}, '../mise.toml': '[tools]\n' });
  expect(write('non-prod.yaml').status).toBe(0);
  fs.writeFileSync(
    pathOf('non-prod-deploy'),
    fs.readFileSync(pathOf('non-prod-deploy'), 'utf8').replace('ubuntu-latest', 'in-the-vpc'),
  );
  printed = write('prod.yaml', '--after', 'non-prod').stdout;
}, 240_000);
afterAll(() => project.remove());
beforeEach(() => {
  const variables = Object.fromEntries(VARIABLES.map((name) => [name, name]));
  github = new GitHub(fs.mkdtempSync(path.join(project.root, 'github-')), variables);
});

/** Gives also each login, with its subject. A step that needs the app only prints itself, and fails if it matches `fails`. */
async function run(name: string, event: string, { fails = /^$/, ...options } = {}) {
  const logins: string[] = [];
  const machine = {
    async bash(script, env) {
      const echoed = script.replace(/^(terragrunt run|npx ).*/gm, (line) =>
        fails.test(line) ? 'false' : `echo "[$FLEET]" ${line}`,
      );
      const settings = { cwd: project.root, env: { ...project.env, ...env }, encoding: 'utf8' } as const;
      const { status, stdout, stderr } = spawnSync('bash', ['-eo', 'pipefail', '-c', echoed], settings);
      return { code: status, text: stdout + stderr };
    },
    async use(action, { 'role-to-assume': role, 'role-duration-seconds': seconds = 3600 }, subject) {
      if (action.startsWith('aws-actions/')) logins.push(`${role} as ${subject} for ${seconds}`);
    },
  };
  return { ...(await github.run(pathOf(name), event, machine, options)), logins };
}

describe('each fleet', () => {
  test.each([
    ['non-prod-plan', 'pull_request', 'NON_PROD_PLAN_ROLE as pull_request for 3600'],
    ['non-prod-deploy', 'push', 'NON_PROD_DEPLOY_ROLE as environment:non-prod for 21600'],
    ['non-prod-nightly', 'schedule', 'NON_PROD_DEPLOY_ROLE as environment:non-prod-refresh for 21600'],
    ['prod-plan', 'pull_request', 'PROD_PLAN_ROLE as pull_request for 3600'],
    ['prod-nightly', 'schedule', 'PROD_DEPLOY_ROLE as environment:prod-refresh for 21600'],
  ])('has its own role and OIDC subject in %s', async (name, event, login) => {
    expect(await run(name, event)).toMatchObject({ failed: [], logins: [login] });
  });

  test("starts a pull request's summary with one diff", async () => {
    const { summary } = await run('prod-plan', 'pull_request');
    expect(summary.match(/argocd-fleet (diff|pipeline report)/g)).toEqual([
      'argocd-fleet diff',
      'argocd-fleet pipeline report',
    ]);
  });

  test('is told how to get its roles, and is given no subject that may be wrong', () => {
    expect(printed).toContain('argocd-fleet roles --github <owner>/<name> --fleet prod.yaml');
    expect(printed).toContain('PROD_PLAN_ROLE and PROD_DEPLOY_ROLE');
    expect(printed).toContain("environments/prod-refresh/deployment-branch-policies' -f name=main");
    expect(printed).not.toContain('repo:');
  });

  test.each([
    ['3d', 'FLEET_3D_PLAN_ROLE'],
    ['github', 'FLEET_GITHUB_PLAN_ROLE'],
    ['githubby', 'GITHUBBY_PLAN_ROLE'],
  ])('gets a variable that GitHub accepts, as %s does', (name, variable) => {
    expect(namesOnGitHub(name).planRole).toBe(variable);
  });

  test('installs the tested Terragrunt, and refuses a download that differs from its checksum', async () => {
    const { calls } = await run('prod-plan', 'pull_request');
    expect(calls).toEqual([expect.stringMatching(/^gh release download v1\.0\.6 .*terragrunt_linux_amd64/)]);
    const folder = fs.readFileSync(github.file('path'), 'utf8').trim();
    expect(fs.statSync(path.join(folder, 'terragrunt')).mode & 0o100).toBeTruthy();

    fs.writeFileSync(github.file('release/terragrunt_linux_amd64'), 'cut short');
    expect(await run('prod-plan', 'pull_request')).toMatchObject({ failed: ['Install Terragrunt'], logins: [] });
  });

  test('lets only a newer deploy of the branch take the place of one that waits', () => {
    const [deploy, nightly] = [read('prod-deploy'), read('prod-nightly')];
    expect([deploy, nightly, deploy.jobs.deploy, nightly.jobs.nightly].map(({ concurrency }) => concurrency)).toEqual(
      ['prod-deploy-${{ github.ref }}', 'prod-nightly-${{ github.ref }}', 'prod-apply', 'prod-apply'].map((group) => ({
        group,
        'cancel-in-progress': false,
      })),
    );
  });

  test('has its nightly run on the deployed branch, and hears of its failure, if another is the default', async () => {
    expect(await run('prod-nightly', 'schedule')).toMatchObject({ jobs: ['nightly'] });
    expect(await run('prod-nightly', 'workflow_dispatch', { branch: 'develop' })).toMatchObject({ jobs: [] });
    github.answer({ watched: ['1'] });
    expect(await run('prod-nightly', 'schedule', { branch: 'develop' })).toMatchObject({
      jobs: ['forward'],
      failed: [expect.stringContaining('on main')],
      logins: [],
      calls: [expect.stringMatching(/prod-nightly.yml\/dispatches -f ref=main/), expect.stringContaining('watch 42')],
    });
  });
});

describe('a fleet that waits for another', () => {
  const WAIT = 'Wait until non-prod has deployed this commit';

  test("deploys once that has deployed the commit and is healthy, which it asks in that fleet's role", async () => {
    github.answer({ runs: ['', 'queued ', 'unavailable', 'waiting ', 'in_progress ', 'completed success'] });
    const { calls, text, ...result } = await run('prod-deploy', 'push');
    expect(result).toMatchObject({
      jobs: ['after-non-prod', 'deploy'],
      failed: [],
      logins: [
        'NON_PROD_DEPLOY_ROLE as environment:non-prod-refresh for 3600',
        'PROD_DEPLOY_ROLE as environment:prod for 21600',
      ],
    });
    expect(calls[0]).toMatch(/--workflow non-prod-deploy.yml --branch main .*--commit c0ffee/);
    expect(calls.filter((call) => !call.startsWith('gh'))).toEqual(Array(5).fill('sleep 30'));
    expect(text).toMatch(/^\[non-prod.yaml\] .* pipeline gate$[^]*^\[prod.yaml\] terragrunt .* apply$/m);
    expect(text).not.toContain('--no-waves');
    expect(read('prod-deploy').jobs['after-non-prod']['runs-on']).toBe('in-the-vpc');
  });

  test.each([
    ['has failed', { runs: ['completed failure'] }, WAIT],
    ['was cancelled', { runs: ['queued ', 'completed cancelled'] }, WAIT],
    ['never ran', { runs: [''] }, WAIT],
    ['is not healthy', { runs: ['completed success'] }, expect.stringContaining('healthy')],
  ])('does not deploy if that %s', async (_, answers, step) => {
    github.answer(answers);
    expect(await run('prod-deploy', 'push', { fails: /gate$/ })).toMatchObject({
      jobs: ['after-non-prod'],
      failed: [step],
    });
  });

  test('waits when it is started by hand too, unless it is told not to', async () => {
    const start = (ungated, branch = 'main') =>
      run('prod-deploy', 'workflow_dispatch', { inputs: { ungated }, branch });
    expect(await start(false)).toMatchObject({ failed: [WAIT] });
    expect(await start(true, 'develop')).toMatchObject({ jobs: [] });
    expect(await start(true)).toMatchObject({
      jobs: ['deploy'],
      failed: [],
      text: expect.stringContaining('--strict --no-waves'),
    });
  });

  test.each([
    ['prod', 'nonprod', 'main', 'did you mean "non-prod"'],
    ['prod', 'prod', 'main', 'prod would wait for itself'],
    ['non-prod', 'prod', 'main', 'non-prod would wait for itself'],
    ['prod', 'non-prod', 'live', 'does not deploy the branch "live"'],
  ])('is refused as %s after %s on %s', (name, earlier, branch, message) => {
    const deployers = readDeployers(path.dirname(pathOf(name)));
    expect(() => awaitedDeployer(deployers, earlier, { name, branch })).toThrow(message);
  });

  test('is refused a name that a shell would run', () => {
    expect(write('prod.yaml', '--after', '$(id)')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is invalid'),
    });
  });

  test('waits only for the deploy of one that has no hub, and is warned when a wait is dropped', async () => {
    const publisher = { publisher: 'team', hub: { argocd: undefined } };
    project.write({ 'team.yaml': { ...fleetNamed('team', publisher), hub: { ...FLEET.hub, argocd: undefined } } });
    expect(write('team.yaml')).toMatchObject({ status: 0 });
    expect(write('prod.yaml', '--after', 'team', '--force').stderr).toContain('no longer waits for non-prod');
    github.answer({ runs: ['completed success'] });
    expect(await run('prod-deploy', 'push')).toMatchObject({
      jobs: ['after-team', 'deploy'],
      logins: ['PROD_DEPLOY_ROLE as environment:prod for 21600'],
    });
  });
});

test("a fleet is refused whose environment would be another fleet's", () => {
  project.write({ 'other.yaml': fleetNamed('prod-refresh') });
  expect(write('other.yaml')).toMatchObject({ status: 2, stderr: expect.stringContaining('share an environment') });
});

test('an app is not given a second set of workflows under another name', () => {
  fs.copyFileSync(pathOf('non-prod-deploy'), pathOf('fleets-deploy'));
  expect(write('non-prod.yaml', '--force')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('delete the three workflows of fleets'),
  });
});
