import { isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { App, LocalBackend, S3Backend, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { BackendSettings } from '../src/model/schema/fleet';

/** The first release, of Terraform and of OpenTofu, with S3's own locking and all of the `removed` block. */
const REQUIRED_VERSION = '>= 1.10.0';
/** From cdktf.out/stacks/<stack>. The state stays outside cdktf.out, which people delete freely. */
const DEFAULT_STATE_DIRECTORY = '../../../.state';

/** What every stack of a fleet has: its backend and its Terraform version. */
export abstract class FleetStack extends TerraformStack {
  protected constructor(scope: Construct, id: string, backend: BackendSettings = {}, profile?: string) {
    super(scope, id);
    this.addOverride('terraform.required_version', REQUIRED_VERSION);
    const file = `${id}.tfstate`;
    if (!backend.s3) {
      new LocalBackend(this, { path: posix.join(this.stateDirectory(backend.local?.directory), file) });
      return;
    }
    const { bucket, region, keyPrefix = '', kmsKey, roleArn } = backend.s3;
    new S3Backend(this, {
      bucket,
      region,
      key: posix.join('/', keyPrefix, file).slice(1),
      encrypt: true,
      kmsKeyId: kmsKey,
      profile: backend.s3.profile ?? profile,
      assumeRole: roleArn === undefined ? undefined : { roleArn },
    }).addOverride('use_lockfile', true);
  }

  private stateDirectory(directory: string | undefined): string {
    if (directory === undefined) return DEFAULT_STATE_DIRECTORY;
    const path = relative(resolve(App.of(this).outdir, 'stacks', this.node.id), resolve(directory));
    return isAbsolute(path) ? path : path.split(sep).join('/');
  }
}
