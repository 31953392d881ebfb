import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

interface PackageInfo {
  readonly name: string;
  readonly version: string;
  readonly peerDependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

/** This package's own manifest, which is one folder further up from dist/ than from the source. */
export function packageInfo(): PackageInfo {
  const parent = dirname(__dirname);
  const root = existsSync(join(parent, 'package.json')) ? parent : dirname(parent);
  return JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as PackageInfo;
}
