// A project in a Git repository of its own, for the commands that synthesize and compare.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import YAML from 'yaml';
import { QUICK_NODE } from '../support/quick-node';

const REPOSITORY = path.join(__dirname, '../../..');

export const FLEET = {
  name: 'acme',
  hub: { cluster: 'control', account: '111111111111', region: 'eu-west-1', argocd: { version: '10.1.1' } },
  spokeDefaults: { deployRole: 'terraform' },
  spokes: { shop: { account: '222222222222' }, blog: { account: '222222222222' } },
};

export class GitProject {
  root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'project-')));
  dir: string;
  env = {
    ...QUICK_NODE,
    HOME: this.root,
    PATH: process.env.PATH,
    NODE_PATH: path.join(REPOSITORY, 'node_modules'),
    AWS_EC2_METADATA_DISABLED: 'true',
    CHECKPOINT_DISABLE: '1',
  };

  constructor(folder = '.') {
    this.dir = path.join(this.root, folder);
    fs.mkdirSync(path.join(this.dir, 'node_modules'), { recursive: true });
    fs.symlinkSync(REPOSITORY, path.join(this.dir, 'node_modules', 'cdktf-argocd-fleet'));
    this.git('init', '--quiet', '--initial-branch=main', this.root);
    this.write({ '.gitignore': 'node_modules\ncdktf.out\n.state\n' });
  }

  git(...args: string[]) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: this.dir, env: this.env, encoding: 'utf8' }).trim();
  }

  /** An object is written as JSON or YAML, by the file's name. */
  write(files: Record<string, unknown>) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.dir, name);
      const format = name.endsWith('.yaml') ? YAML.stringify : JSON.stringify;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, typeof content === 'string' ? content : format(content));
    }
  }

  read(name: string) {
    return fs.readFileSync(path.join(this.dir, name), 'utf8');
  }

  commit(files: Record<string, unknown> = {}) {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', 'Change');
  }

  cli(...args: string[]) {
    const program = path.join(REPOSITORY, 'dist/src/cli/main.js');
    return spawnSync(process.execPath, [program, ...args], { cwd: this.dir, env: this.env, encoding: 'utf8' });
  }

  remove() {
    fs.rmSync(this.root, { recursive: true });
  }
}
