import { resolve } from 'node:path';
import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { FleetError, show } from '../base/problems';
import { CDKTF_COMMAND } from '../terraform/cdktf-command';
import { afterSynthesis } from '../terraform/output';
import { refuse } from '../terraform/refuse';
import { type Changes, compareCheckout, updateCheckout } from './settings/checkout';
import type { Site } from './settings/resolve';

const MODES = ['write', 'check', 'skip'];
const LISTED_FILES = 50;

function staleFiles({ missing, outdated, leftOver }: Changes): string[] {
  const lines = Object.entries({ missing, outdated, 'left over': leftOver }).flatMap(([state, paths]) =>
    paths.map((path) => `${state}: ${path}`),
  );
  const more = lines.length - LISTED_FILES;
  return more > 0 ? [...lines.slice(0, LISTED_FILES), `and ${more} more`] : lines;
}

/** A site's files for Git: written at synth, or only compared. */
export class RenderedFolders extends Construct {
  readonly files: Record<string, string> = {};
  private readonly mode: string;
  private changes?: Changes;

  constructor(
    scope: Construct,
    id: string,
    private readonly site: Site,
  ) {
    super(scope, id);
    this.mode = String(this.node.tryGetContext('argocd-fleet:render') ?? (process.env.FLEET_RENDER || 'write'));
    if (!MODES.includes(this.mode)) {
      throw new FleetError([
        { path: ['FLEET_RENDER'], message: `${show(this.mode)} is not one of ${MODES.join(', ')}` },
      ]);
    }
    // The files come after the stack, so that a stack which fails its validation changes nothing in Git.
    afterSynthesis(TerraformStack.of(this), () => this.synthesize());
  }

  add(files: Record<string, string>): void {
    Object.assign(this.files, files);
    this.changes = undefined;
  }

  /** Throws if the checkout cannot be written or, when only checking, is stale. */
  private verify(): Changes | undefined {
    if (this.mode === 'skip') return undefined;
    const { name, git } = this.site;
    const changes = (this.changes ??= compareCheckout(git.directory, name, this.files));
    const stale = this.mode === 'check' ? staleFiles(changes) : [];
    const advice = `the rendered files are stale; run ${CDKTF_COMMAND} synth without FLEET_RENDER, and commit them`;
    const messages = [...changes.conflicts, ...(stale.length > 0 ? [[advice, ...stale].join('\n    ')] : [])];
    if (messages.length === 0) return changes;
    throw new FleetError(messages.map((message) => ({ location: git.directory, path: [], message })));
  }

  /** Verifies every site of the app, so that a conflict in one leaves all of them unwritten. */
  private verifyAllSites(): void {
    const claimed = new Map<string, RenderedFolders>();
    for (const folders of this.node.root.node.findAll().filter((each) => each instanceof RenderedFolders)) {
      const { name, git } = folders.site;
      const claim = (key: string, prop: string, fix: string) => {
        const other = claimed.get(key)?.node.scope;
        refuse(folders, prop, other && `${other.node.path} would overwrite or remove this site's files; ${fix}`);
        claimed.set(key, folders);
      };
      claim(`${name} in ${resolve(git.directory)}`, 'name', 'give each site its own name');
      for (const path of Object.keys(folders.files)) {
        claim(resolve(git.directory, path), 'git', 'give each site its own git.path');
      }
      folders.verify();
    }
  }

  private synthesize(): void {
    if (this.mode === 'skip') return;
    if (!this.changes) this.verifyAllSites();
    const changes = this.verify();
    if (changes && this.mode === 'write') updateCheckout(this.site.git.directory, this.files, changes);
    this.changes = undefined;
  }
}
