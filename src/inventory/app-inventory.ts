import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { unique } from '../base/documents';
import { Fact } from '../base/fact';
import { DEFAULT_NAMESPACE, type RecordPaths } from '../base/names';
import { show } from '../base/problems';
import type { ClusterLogin } from '../cluster/cluster-login';
import { type AppReports, REPORT_CONTEXT_KEY, REPORT_FILE } from '../stored/app-reports';
import { AppChecks } from '../terraform/app-checks';
import { isToken } from '../terraform/encode';
import { equipStack } from '../terraform/equip-stack';
import { afterSynthesis } from '../terraform/output';
import { report } from '../terraform/report';
import { isInTree, partOf } from '../terraform/tree';
import { checkApp } from './checks/app';
import {
  type Destination,
  EntriesOfHub,
  type Entry,
  type HubEntry,
  type PodRoleEntry,
  type PrincipalEntry,
  type RegistrarEntry,
  type RoutesEntry,
  type SpokeEntry,
} from './entries';
import { Inventory } from './inventory';
import { pictureOf } from './picture';
import { previewOf } from './preview/preview';
import { rolloutOf } from './rollout';

class Entries extends EntriesOfHub {
  readonly hubs: HubEntry[] = [];
  readonly principals: PrincipalEntry[] = [];
  readonly podRoles: PodRoleEntry[] = [];
  readonly routes: RoutesEntry[] = [];
  readonly registrars: RegistrarEntry[] = [];
}

/** What the stacks of one app know of each other's part in a fleet's records. */
interface RecordFacts {
  readonly hasRegistry: Fact;
  /** A token will be stored under the fleet's key. */
  readonly hasTokens: Fact;
}

/** The inventories of an app, and the way from an entry to its own. */
class Sorting {
  readonly all: Inventory[];
  private readonly byHub: Map<HubEntry | undefined, Inventory>;
  private readonly byFleet = new Map<string, Inventory>();
  private readonly ofOtherApps: [Destination, Inventory][] = [];

  constructor(private readonly app: AppInventory) {
    this.byHub = new Map(app.present('hubs').map((hub) => [hub, new Inventory(hub)]));
    this.all = [...this.byHub.values()];
  }

  at(destination: Destination): Inventory {
    const { login, namespace } = destination;
    const isSame = ([other]: [Destination, Inventory]) =>
      other.namespace === namespace && other.login._leadsTo(login) === 'surely';
    const known = this.byHub.get(this.app.hubAt(destination)) ?? this.ofOtherApps.find(isSame)?.[1];
    return known ?? this.addWithoutHub((inventory) => this.ofOtherApps.push([destination, inventory]));
  }

  of({ hub: given, fleetName }: SpokeEntry): Inventory {
    const named = [...this.byHub.values()].filter(({ hub }) => hub?.fleetName === fleetName);
    const own = named.length === 1 ? named[0] : named.find(({ hub }) => hub?.construct === given);
    return own ?? this.byFleet.get(fleetName) ?? this.addWithoutHub((each) => this.byFleet.set(fleetName, each));
  }

  private addWithoutHub(remember: (inventory: Inventory) => void): Inventory {
    const inventory = new Inventory();
    remember(inventory);
    this.all.push(inventory);
    return inventory;
  }
}

/**
 * Takes each construct's entry, and sorts the entries into one inventory for each hub. The sorting waits until it is
 * needed, because a construct may be added before its hub, and may know that hub only by its cluster or its name.
 */
export class AppInventory {
  static of(scope: Construct): AppInventory {
    return partOf(scope.node.root, 'inventory', () => new AppInventory(scope));
  }

  private readonly entries = new Entries();
  private readonly records = new Map<string, RecordFacts>();
  private readonly retired = new Set<Construct>();
  private sorted?: { readonly revision: number; readonly sorting: Sorting };

  private readonly checks: AppChecks;

  private constructor(scope: Construct) {
    this.checks = AppChecks.of(scope);
    this.checks.add((findings) => checkApp(this, findings));
    const asked = scope.node.tryGetContext(REPORT_CONTEXT_KEY) as keyof AppReports | undefined;
    if (!asked) return;
    afterSynthesis(TerraformStack.of(scope), ({ outdir }) =>
      writeFileSync(join(outdir, REPORT_FILE), JSON.stringify(this.report(asked))),
    );
  }

  report<Name extends keyof AppReports>(name: Name): AppReports[Name] {
    const makers: { [Each in keyof AppReports]: (app: AppInventory) => AppReports[Each] } = {
      rollout: rolloutOf,
      picture: pictureOf,
      preview: previewOf,
      roles: ({ entries: { hubs, spokes } }) => ({
        own: hubs.find(({ fleetName }) => fleetName)?.fleetName,
        joined: spokes[0]?.fleetName,
      }),
    };
    return makers[name](this);
  }

  add<Key extends keyof Entries>(key: Key, entry: Entries[Key][number]): Entries[Key][number] {
    equipStack(entry.owner);
    (this.entries[key] as Entry[]).push(entry);
    this.checks.revision++;
    return entry;
  }

  /** The access that these constructs gave is being removed. */
  markAsRetired(scopes: Iterable<Construct>): void {
    for (const scope of scopes) this.retired.add(scope);
  }

  present<Key extends keyof Entries>(key: Key): Entries[Key][number][] {
    const counts = ({ owner }: Entry) => (key === 'principals' ? !this.retired.has(owner) : isInTree(owner));
    return (this.entries[key] as Entries[Key][number][]).filter(counts);
  }

  recordsAt({ root }: RecordPaths): RecordFacts {
    const facts = this.records.get(root) ?? { hasRegistry: new Fact(), hasTokens: new Fact() };
    this.records.set(root, facts);
    return facts;
  }

  get inventories(): Inventory[] {
    return this.sorting.all;
  }

  at(destination: Destination): Inventory {
    return this.sorting.at(destination);
  }

  /** The hubs in the cluster that `login` leads to. Each may have a login of its own, in another stack. */
  hubsBehind(login: ClusterLogin): HubEntry[] {
    const [sure = [], probable = []] = ['surely', 'probably'].map((degree) =>
      this.entries.hubs.filter(({ destination }) => destination.login._leadsTo(login) === degree),
    );
    return sure.length > 0 ? sure : probable;
  }

  /** Undefined if the app has no hub there, or if synth cannot tell which of several it is. */
  hubAt({ login, namespace }: Destination): HubEntry | undefined {
    const candidates = this.hubsBehind(login).filter(({ destination }) => destination.namespace === namespace);
    return candidates.length === 1 ? candidates[0] : candidates.find(({ destination }) => destination.login === login);
  }

  private get sorting(): Sorting {
    const { revision } = this.checks;
    if (this.sorted?.revision === revision) return this.sorted.sorting;
    const sorting = new Sorting(this);
    for (const key of ['writers', 'objects', 'teams', 'repositories', 'secrets'] as const)
      for (const entry of this.present(key)) (sorting.at(entry.destination)[key] as Entry[]).push(entry);
    for (const spoke of this.present('spokes')) sorting.of(spoke).spokes.push(spoke);
    for (const cluster of this.present('clusters')) {
      const { destination, spoke } = cluster;
      (destination ? sorting.at(destination) : spoke && sorting.of(spoke))?.clusters.push(cluster);
    }
    this.sorted = { revision, sorting };
    return sorting;
  }
}

/** The namespace that was given, or else that of the app's hub in the login's cluster. */
export function namespaceFor(scope: Construct, given: { login: ClusterLogin; namespace?: string }): string {
  if (given.namespace !== undefined) return given.namespace;
  const app = AppInventory.of(scope);
  const namespaces = () => unique(app.hubsBehind(given.login).map(({ destination }) => destination.namespace));
  const [only = DEFAULT_NAMESPACE, ...others] = namespaces();
  const namespace = others.length === 0 ? only : DEFAULT_NAMESPACE;
  report(scope, (findings) => {
    const known = namespaces();
    if (known.length === 0 || known.includes(namespace)) return;
    const names = known.map((each) => (isToken(each) ? 'a namespace that only Terraform knows' : show(each)));
    const cause = `Argo CD runs in ${names.join(' and ')}, and this would go to ${show(namespace)}`;
    findings.error(['namespace'], `${cause}; give the hub's namespace`);
  });
  return namespace;
}
