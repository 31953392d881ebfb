import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { type ISynthesisSession, LocalBackend, S3Backend, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { isNewRegion } from '../src/aws/regions';
import type { AwsTarget } from '../src/fleet/accounts';
import type { Placement } from '../src/stored/apply-order';
import { describeStack } from '../src/terraform/apply-order';
import { equipStack } from '../src/terraform/equip-stack';
import { outdirOf, pathFromStack } from '../src/terraform/paths';
import { prepareTokens } from '../src/terraform/prepare';

/** The path starts at cdktf.out/stacks/<stack>. The state stays outside cdktf.out, which people delete freely. */
const DEFAULT_STATE_DIRECTORY = '../../../.state';

type StackSettings = Pick<AwsTarget, 'backend' | 'profile' | 'providers'>;

/** What every stack of a fleet has: its backend, and the versions of Terraform and of its providers. */
export abstract class FleetStack extends TerraformStack {
  private readonly providerVersions?: Readonly<Record<string, string | undefined>>;
  /** Counted from the stack's folder. Absent with S3. */
  private readonly localStates?: string;

  protected constructor(
    scope: Construct,
    id: string,
    { backend = {}, profile, providers }: StackSettings,
    placement: Placement = {},
  ) {
    super(scope, id);
    this.providerVersions = providers;
    equipStack(this);
    const { synthesizer } = this;
    this.synthesizer = {
      synthesize: (session) => {
        this.prepareOutput(session);
        synthesizer.synthesize(session);
      },
    };
    // A backend can refer to no variable, so the pipeline gives this role to `init`.
    describeStack(this, { ...placement, statePlanRole: backend.s3?.planRoleArn });
    const file = `${id}.tfstate`;
    if (!backend.s3) {
      this.localStates = this.stateDirectory(backend.local?.directory);
      new LocalBackend(this, { path: posix.join(this.localStates, file) });
      return;
    }
    const { bucket, region, keyPrefix = '', kmsKey, encryption, roleArn } = backend.s3;
    new S3Backend(this, {
      bucket,
      region,
      key: posix.join('/', keyPrefix, file).slice(1),
      // S3 uses the bucket's own key only for a write that asks for no encryption.
      encrypt: encryption === 's3' || kmsKey !== undefined || undefined,
      kmsKeyId: kmsKey,
      skipRegionValidation: isNewRegion(region) || undefined,
      profile: backend.s3.profile ?? profile,
      assumeRole: roleArn === undefined ? undefined : { roleArn },
    }).addOverride('use_lockfile', true);
  }

  /** @internal */
  override prepareStack(): void {
    this.constrainProviders();
    prepareTokens(this);
  }

  /** @internal The file in which a stack of that name and of this backend has its state, unless that is in S3. */
  localStateOf(name: string): string | undefined {
    return this.localStates && resolve(outdirOf(this), 'stacks', this.node.id, this.localStates, `${name}.tfstate`);
  }

  /** Constructs add providers as they need them, so this waits for synth. A user's `addOverride` still wins. */
  private constrainProviders(): void {
    if (!this.providerVersions) return;
    for (const provider of this.allProviders()) {
      const providerName = provider.terraformResourceType;
      const providerVersion = this.providerVersions[providerName];
      if (providerVersion) Object.assign(provider, { terraformGeneratorMetadata: { providerName, providerVersion } });
    }
  }

  private stateDirectory(directory: string | undefined): string {
    if (directory === undefined) return DEFAULT_STATE_DIRECTORY;
    // The local backend does not expand "~".
    return pathFromStack(this, directory.replace(/^~(?=[\\/]|$)/, homedir));
  }

  /** Runs before CDKTF writes the stack. */
  private prepareOutput(session: ISynthesisSession): void {
    // An earlier synth's assets would travel with the folder.
    rmSync(join(session.outdir, 'stacks', this.node.id, 'assets'), { recursive: true, force: true });
  }
}
