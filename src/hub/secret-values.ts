// Helm values that are sensitive. The provider stores `values` and prints them in plans, so these go through `set_wo`.
// Only Terraform knows which tokens are sensitive, so each one is written both ways, and it picks.
import { dependable } from 'cdktf';
import { Construct } from 'constructs';
import { holdsToken } from '../cluster/manifest-text';
import { type Document, isDocument, mapValues, valueAt } from '../base/documents';
import { HASH_LENGTH } from '../base/names';
import { RELEASE_STAMP_KEY } from '../stored/secret-stamp';
import { packagedScript } from '../terraform/assets';
import type { Release } from '../terraform/bindings';
import { ExternalData, local, precondition } from '../terraform/blocks';
import { expr, isToken, later } from '../terraform/encode';
import { explain } from '../terraform/explain';
import type { InstallContext } from './install-context';

/** A value, and its name in the syntax of Helm's `--set`. */
type Setting = readonly [name: string, value: unknown];

const escaped = (key: string) =>
  isToken(key) ? expr`replace(${key}, "/[.,=\\[\\\\]/", "\\$0")` : key.replace(/[.,=[\\]/g, '\\$&');

/** The values below a map. Helm replaces a list whole, so lists are opened only if `withLists` is set. */
function settingsIn(value: unknown, name: string, withLists: boolean): Setting[] {
  const isOpen = !isToken(value) && (isDocument(value) || (withLists && Array.isArray(value)));
  const entries = isOpen ? Object.entries(value as object).filter(([, item]) => item !== undefined) : [];
  if (entries.length === 0) return [[name, value]];
  const nameOf = (key: string) => (Array.isArray(value) ? `${name}[${key}]` : `${name && `${name}.`}${escaped(key)}`);
  return entries.flatMap(([key, item]) => settingsIn(item, nameOf(key), withLists));
}

/** `--set` can say only text, whole numbers, booleans and null. */
const isSettable = (value: unknown) =>
  expr`can(tostring(${value})) && !can(regex("^-?[0-9]+[.]", jsonencode(${value})))`;

const asSetting = ([name, value]: Setting) => ({
  name,
  type: expr`startswith(jsonencode(${value}), "\"") ? "string" : "auto"`,
  value: expr`try(replace(tostring(${value}), "/[,{\\\\]/", "\\$0"), "null")`,
});

/** The release's arguments that decide nothing about what Helm installs, or that this file sets. */
const NOT_HASHED = ['//', 'depends_on', 'lifecycle', 'provider', 'set_wo', 'set_wo_revision'];

export class SecretValues {
  /** Whatever holds a token, and goes through `set_wo` whole if one of them is sensitive. */
  private readonly candidates: Setting[];

  /** @param version Stands in for the values where they are ephemeral. */
  constructor(
    private readonly values: Document,
    private readonly version?: string,
  ) {
    this.candidates = settingsIn(values, '', false).filter(([, value]) => holdsToken(value));
  }

  /** A document of values, with an empty text in place of each token that is secret. */
  withoutSecrets(value: unknown): unknown {
    // A conditional would make its result sensitive whichever side it takes.
    if (isToken(value)) return expr`${[value, '']}[${this.isSecret(value)} ? 1 : 0]`;
    if (Array.isArray(value)) return value.map((item) => this.withoutSecrets(item));
    return isDocument(value) ? mapValues(value, (item) => this.withoutSecrets(item)) : value;
  }

  get holdTokens(): boolean {
    return this.candidates.length > 0;
  }

  /** Gives the release what `withoutSecrets` has left out. */
  addTo(release: Release, { login, namespace, readsAfter }: InstallContext): void {
    const scope = explain(
      new Construct(release, 'SecretValues'),
      'Sensitive values are write-only. The provider drops them from any upgrade whose revision has not risen, so a script ' +
        'reads the live release, and the revision rises unless that is exactly as wanted.',
    );
    const groups = this.candidates.map(([name, value], index) => {
      const settings = settingsIn(value, name, true);
      const tokens = settings.filter(([, item]) => isToken(item));
      const isSecret = local(
        scope,
        `IsSecret${index}`,
        expr`anytrue(${tokens.map(([, token]) => this.isSecret(token))})`,
      );
      precondition(
        release,
        expr`!${isSecret} || nonsensitive(sensitive(alltrue(${settings.map(([, item]) => isSettable(item))})))`,
        `The Helm ${name ? `value ${name} is` : 'values are'} sensitive, and Helm can take only single texts, whole numbers ` +
          'and booleans without storing them. Give each secret as a value of its own, or put it in an ArgoCdSecret.',
      );
      return { isSecret, settings: expr`[for setting in ${settings.map(asSetting)} : setting if ${isSecret}]` };
    });

    const live = new ExternalData(scope, 'Live', {
      program: [...packagedScript(scope, 'live-secrets'), 'release'],
      query: login._query({ namespace, name: release.nameInput ?? '' }),
    });
    if (readsAfter.length > 0) live.dependsOn = readsAfter.map(dependable);
    const found = expr`${live.fqn}.result`;
    const wanted = [later(() => argumentsOf(release)), this.version ?? this.values];
    const hash = local(
      scope,
      'Hash',
      expr`nonsensitive(sensitive(substr(sha256(jsonencode(${wanted})), 0, ${HASH_LENGTH})))`,
    );
    // Any deploy may move a release whose version is a range.
    const isAtVersion = expr`contains(["", trimprefix(${found}.chart_version, "v")], trimprefix(${release.versionInput ?? ''}, "v"))`;
    const revision = local(
      scope,
      'Revision',
      expr`${found}.hash == ${hash} && ${isAtVersion} ? ${found}.revision : ${found}.next_revision`,
    );
    const hasSecrets = local(scope, 'Exist', expr`anytrue(${groups.map(({ isSecret }) => isSecret)})`);
    const stamp = { name: RELEASE_STAMP_KEY, type: 'string', value: `${hash} ${revision}` };
    release.addOverride('set_wo', expr`flatten(${[...groups.map(({ settings }) => settings), stamp]})`);
    release.addOverride('set_wo_revision', expr`${hasSecrets} ? ${revision} : null`);
  }

  /** Nothing that is derived from an ephemeral value may be stored, not even whether it is sensitive. */
  private isSecret(token: unknown): string | boolean {
    return this.version !== undefined && typeof token === 'string' ? true : expr`issensitive(jsonencode(${token}))`;
  }
}

/** With the user's overrides, any of which makes the provider upgrade the release. */
function argumentsOf(release: Release): Document {
  const all = valueAt(release.toTerraform(), 'resource', release.terraformResourceType, release.friendlyUniqueId);
  return Object.fromEntries(Object.entries(all as Document).filter(([key]) => !NOT_HASHED.includes(key)));
}
