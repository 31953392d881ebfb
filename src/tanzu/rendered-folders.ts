import { Construct } from 'constructs';
import { FleetError, show } from '../model/problems';
import { type Changes, compareCheckout, updateCheckout } from '../model/tanzu/checkout';
import type { Site } from '../model/tanzu/resolve';

const MODES = ['write', 'check', 'skip'];
const LISTED_FILES = 50;
// CDKTF calls what it finds under this key once the stack has passed validation. It exports no way to set it.
const CUSTOM_SYNTHESIS = Symbol.for('cdktf/customSynthesis');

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
    Object.defineProperty(this, CUSTOM_SYNTHESIS, { value: { onSynthesize: () => this.synthesize() } });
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
    const advice = 'the rendered files are stale; run cdktf synth without FLEET_RENDER, and commit them';
    const messages = [...changes.conflicts, ...(stale.length > 0 ? [[advice, ...stale].join('\n    ')] : [])];
    if (messages.length === 0) return changes;
    throw new FleetError(messages.map((message) => ({ location: git.directory, path: [], message })));
  }

  /** Verifies every site of the app, so that a conflict in one leaves all of them unwritten. */
  static verifyAll(scope: Construct): void {
    for (const construct of scope.node.root.node.findAll()) {
      if (construct instanceof RenderedFolders) construct.verify();
    }
  }

  private synthesize(): void {
    if (!this.changes) RenderedFolders.verifyAll(this);
    const changes = this.verify();
    if (changes && this.mode === 'write') updateCheckout(this.site.git.directory, this.files, changes);
    this.changes = undefined;
  }
}
