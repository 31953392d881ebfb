// A synthesized stack, as far as rights go: its blocks, where each one acts, and as whom.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { clusterArnOf } from '../../aws/capability';
import { ACCOUNT_TAG } from '../../aws/policies';
import { type AwsAccount, iamArn, parseArn, partitionOf } from '../../base/arn';
import { type Document, listAt, valueAt } from '../../base/documents';
import { PLAN_ONLY_VARIABLE } from '../../stored/apply-order';
import { configOf, entriesOf, type Stack } from '../app/synthesized';
import { UserError } from '../errors';
import { isKnown, partOf, type Scope, UNKNOWN, valueOf } from './known-values';
import { ClusterFact } from './statements';

export type Mode = 'deploy' | 'plan';

/** Whose stacks they are. */
export interface Owner {
  readonly fleet: string;
  /** In the names of roles: the fleet's, and after it that of a team that only adds spokes to it. */
  readonly name: string;
  /** The name that `pipeline github` gives the workflows. */
  readonly pipeline: string;
}

export interface Place extends AwsAccount {
  readonly region: string;
}

export interface Cluster extends Place {
  readonly name: string;
}

/** A role that is assumed on the way. */
export interface Hop {
  readonly arn: string;
  readonly externalId?: string;
  /** The registrar or the reader, which the hub's stack makes, or a registrar of the user's own. */
  readonly isForRecords?: boolean;
}

/** The roles that are assumed one after the other, starting from the runner's own. */
export type Chains = Readonly<Record<Mode, readonly Hop[]>>;

export interface Login extends Place {
  readonly chains: Chains;
  /** The keys of the provider's default tags. */
  readonly tagKeys: readonly string[];
}

/** Stands for a token of EKS that an AWS provider signs. */
export class ClusterToken {
  constructor(readonly chains: Chains) {}
}

export interface Block {
  /** As in an address: `aws_iam_role`, `data.aws_iam_role` or `ephemeral.aws_ssm_parameter`. */
  readonly type: string;
  readonly address: string;
  readonly body: Document;
}

const PREFIXES = { resource: '', data: 'data.', ephemeral: 'ephemeral.' };

export class StackReading {
  readonly blocks: Block[];
  readonly config: Document;
  private readonly byAddress: Map<string, Block>;
  private readonly byProvider: Map<string, Login>;

  constructor(
    readonly stack: Stack,
    readonly owner: Owner,
  ) {
    if (!existsSync(join(stack.folder, 'cdk.tf.json')))
      throw new UserError(
        `${stack.name} is written as HCL, which this command cannot read; take hclOutput off the App`,
      );
    this.config = configOf(stack);
    this.blocks = Object.entries(PREFIXES).flatMap(([section, prefix]) =>
      entriesOf(this.config[section]).flatMap(([type, bodies]) =>
        entriesOf(bodies).map(([name, body]) => ({
          type: prefix + type,
          address: `${prefix}${type}.${name}`,
          body: body as Document,
        })),
      ),
    );
    this.byAddress = new Map(this.blocks.map((block) => [block.address, block]));
    this.byProvider = new Map(
      this.providers('aws').map((body) => [body.alias ? `aws.${String(body.alias)}` : 'aws', this.readLogin(body)]),
    );
  }

  get logins(): Login[] {
    return [...this.byProvider.values()];
  }

  providers(type: string): Document[] {
    return listAt(this.config, 'provider', type) as Document[];
  }

  /** The block that an argument such as `${aws_iam_role.hub.name}` refers to. */
  blockBehind(argument: unknown): Block | undefined {
    return this.byAddress.get(/^\$\{([\w.-]+)\.\w+\}$/.exec(String(argument))?.[1] ?? '');
  }

  loginOf({ address, body }: Block): Login {
    const login = this.byProvider.get(String(body.provider ?? 'aws'));
    if (!login) throw new UserError(`${this.stack.name} has no AWS provider for ${address}; add one`);
    return login;
  }

  /** The login, in the block's own region if it has one. */
  placeOf(block: Block): Place {
    const { partition, account, region } = this.loginOf(block);
    return { partition, account, region: block.body.region ? (this.textAt(block, 'region') ?? '*') : region };
  }

  valueOf(argument: unknown, mode: Mode = 'deploy'): unknown {
    const scope: Scope = ([first = '', ...rest]) => {
      const [name = '', ...path] = rest;
      if (first === 'var') return name === PLAN_ONLY_VARIABLE ? mode === 'plan' : UNKNOWN;
      if (first === 'local') return partOf(valueOf(valueAt(this.config, 'locals', name), scope), ...path);
      const address = [first, name, ...(first === 'data' ? path.splice(0, 1) : [])].join('.');
      const [block, [key = '', ...inner]] = [this.byAddress.get(address), path];
      return block ? partOf(this.attribute(block, key), ...inner) : UNKNOWN;
    };
    return valueOf(argument, scope);
  }

  /** One of a block's arguments, or an attribute that follows from them. */
  attribute(block: Block, key: string): unknown {
    if (Object.hasOwn(block.body, key)) return this.valueOf(block.body[key]);
    return partOf(/(^|\.)aws_/.test(block.type) ? this.computed(block) : {}, key);
  }

  /** Undefined if only Terraform knows it. */
  textAt(block: Block, key: string): string | undefined {
    const value = this.attribute(block, key);
    return typeof value === 'string' ? value : undefined;
  }

  private computed(block: Block): Document {
    const place = this.placeOf(block);
    const given = (key: string) => (Object.hasOwn(block.body, key) ? this.textAt(block, key) : undefined);
    const [name, path] = [given('name'), Object.hasOwn(block.body, 'path') ? given('path') : '/'];
    switch (block.type) {
      case 'data.aws_caller_identity':
        return { account_id: place.account };
      case 'data.aws_partition':
        return { partition: place.partition };
      case 'data.aws_region':
        return { name: place.region, region: place.region };
      case 'aws_iam_role':
        return { arn: name && path && iamArn(place, `role${path}${name}`) };
      case 'aws_sqs_queue':
        return { arn: name && `arn:${place.partition}:sqs:${place.region}:${place.account}:${name}` };
      case 'aws_eks_cluster':
        return { arn: name && clusterArnOf(place, name) };
      case 'data.aws_eks_cluster_auth':
        return { token: new ClusterToken(this.loginOf(block).chains) };
      case 'data.aws_eks_cluster': {
        if (name === undefined) return {};
        // A cluster that the stack creates does not exist for the administrator yet, and lets its creator in.
        if (block.body.depends_on) return { arn: clusterArnOf(place, name) };
        const fact = (attribute: string) => new ClusterFact({ ...place, name }, attribute);
        return {
          arn: clusterArnOf(place, name),
          endpoint: fact('endpoint'),
          vpc_config: [{ cluster_security_group_id: fact('vpc_config[0].cluster_security_group_id') }],
          identity: [{ oidc: [{ issuer: fact('identity[0].oidc[0].issuer') }] }],
        };
      }
      default:
        return {};
    }
  }

  private readChain(provider: Document, mode: Mode): Hop[] {
    const switched = listAt(provider, 'dynamic', 'assume_role')
      .filter((each) => valueAt(this.valueOf(valueAt(each, 'for_each'), mode), 'length') !== 0)
      .map((each) => valueAt(each, 'content'));
    return [...listAt(provider, 'assume_role'), ...switched].map((role) => {
      const [arn, externalId] = ['role_arn', 'external_id'].map((key) => this.valueOf(valueAt(role, key)));
      if (typeof arn !== 'string')
        throw new UserError(
          `only Terraform knows which role ${this.stack.name} assumes; write that role's ARN as text`,
        );
      return {
        arn,
        externalId: typeof externalId === 'string' ? externalId : undefined,
        isForRecords: valueAt(role, 'tags', ACCOUNT_TAG) !== undefined,
      };
    });
  }

  private readLogin(provider: Document): Login {
    const chains = { deploy: this.readChain(provider, 'deploy'), plan: this.readChain(provider, 'plan') };
    const [region, allowed] = [this.valueOf(provider.region), this.valueOf(provider.allowed_account_ids)];
    const only = Array.isArray(allowed) && allowed.length === 1 && isKnown(allowed) ? String(allowed[0]) : undefined;
    const account = parseArn(chains.deploy.at(-1)?.arn ?? '')?.account ?? only ?? this.stack.placement.account;
    if (account === undefined || typeof region !== 'string') {
      const fix = 'give each of its AWS providers a region, and a role to assume or one of allowedAccountIds';
      throw new UserError(`the account or the region of ${this.stack.name} is not in its code; ${fix}`);
    }
    const tagKeys = listAt(provider, 'default_tags').flatMap((each) =>
      entriesOf(this.valueOf(valueAt(each, 'tags'))).map(([key]) => key),
    );
    return { partition: partitionOf(region), account, region, chains, tagKeys };
  }
}
