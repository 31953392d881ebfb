// checkov reads every example, and finds only what docs/security.md explains.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { snapshotFleet } from 'cdktf-argocd-fleet/testing';
import { writeFiles } from '../rig/files';
import { extraBin, installExtraPrograms } from '../rig/programs';
import { root, textOf } from '../unit/support/docs';
import { examples, synthExample } from '../unit/support/examples';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'scanner-'));
beforeAll(installExtraPrograms);
afterAll(() => fs.rmSync(folder, { recursive: true }));

/** Many examples have a stack in common, or the registry's module. One copy of each is kept. */
function dropCopies() {
  const seen = new Set();
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.tf'));
  for (const file of files.map((name) => path.join(folder, name))) {
    const text = fs.readFileSync(file, 'utf8');
    if (seen.has(text)) fs.rmSync(file);
    seen.add(text);
  }
}

function checkov() {
  const args = ['-d', folder, '--skip-download', '--framework', 'terraform,kubernetes,secrets', '--output', 'json'];
  const env = { PATH: extraBin, HOME: folder, CKV_SKIP_PACKAGE_UPDATE_CHECK: 'true' };
  const { stdout } = spawnSync(path.join(extraBin, 'checkov'), args, { env, encoding: 'utf8', maxBuffer: Infinity });
  return JSON.parse(stdout);
}

test('it parses every file, and each finding is in the list', () => {
  for (const { name, file } of examples) synthExample(file, path.join(folder, name), { SYNTH_HCL_OUTPUT: 'true' });
  const rendered = Object.entries(snapshotFleet(path.join(root, 'examples/tanzu/fleet.yaml')));
  writeFiles(path.join(folder, 'git'), Object.fromEntries(rendered.filter(([name]) => name.endsWith('.yaml'))));
  dropCopies();

  const reports = checkov();
  expect(reports.map(({ check_type }) => check_type).sort()).toEqual(['kubernetes', 'secrets', 'terraform']);
  expect(reports.flatMap(({ results }) => results.parsing_errors)).toEqual([]);
  const found = new Set(reports.flatMap(({ results }) => results.failed_checks.map(({ check_id }) => check_id)));
  expect([...found].sort()).toEqual(
    textOf('docs/security.md')
      .match(/CKV2?_\w+/g)
      .sort(),
  );
});
