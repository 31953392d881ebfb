// A queue that an EventBridge rule fills for an add-on, such as with the notices that a node is about to go.
import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { eventQueuePolicy } from '../aws/policies';
import { type Document, isDocument } from '../base/documents';
import { type KeyPath, type Problem, show } from '../base/problems';
import { looksLikeToken } from '../base/tokens';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { CloudwatchEventRule, CloudwatchEventTarget, SqsQueue } from '../terraform/bindings';
import { encode } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { report } from '../terraform/report';

export interface EventQueueOptions {
  /**
   * The events that reach the queue, as a pattern of EventBridge.
   * @default - AWS Health's events, and EC2's notices of an interruption, a rebalance or a change of state
   */
  readonly eventPattern?: Record<string, unknown>;
}

const NODE_INTERRUPTIONS = {
  source: ['aws.ec2', 'aws.health'],
  'detail-type': [
    'AWS Health Event',
    'EC2 Capacity Reservation Instance Interruption Warning',
    'EC2 Instance Rebalance Recommendation',
    'EC2 Instance State-change Notification',
    'EC2 Spot Instance Interruption Warning',
  ],
};
/** A Spot instance is gone two minutes after its notice, so an older one is of no use. */
const INTERRUPTION_SECONDS = 300;

/** EventBridge would refuse these only halfway through an apply. */
function patternProblems(value: unknown, path: KeyPath): Problem[] {
  if (looksLikeToken(value) || (Array.isArray(value) && value.length > 0)) return [];
  const entries = isDocument(value) ? Object.entries(value) : [];
  if (entries.length > 0) return entries.flatMap(([key, inner]) => patternProblems(inner, [...path, key]));
  return [{ path, message: `found ${show(value)}; a pattern lists the values to match, as in source: [aws.ec2]` }];
}

/** @internal The rule has the queue's name. */
export function addEventQueue(
  parent: Construct,
  { cluster, name, arn }: { cluster: EksClusterRef; name: string; arn: string },
  options: EventQueueOptions,
): { queue: SqsQueue; ready: ITerraformDependable[] } {
  const scope = explain(new Construct(parent, 'Queue'), 'Only this rule may send events to the queue of this add-on.');
  const pattern: Document = options.eventPattern ?? NODE_INTERRUPTIONS;
  report(scope, ({ errors }) => errors.push(...patternProblems(pattern, ['eventPattern'])));
  const { placement } = cluster;
  const rule = new CloudwatchEventRule(scope, 'Rule', { ...placement, name, eventPattern: encode(pattern) });
  const queue = new SqsQueue(scope, 'Queue', {
    ...placement,
    name,
    messageRetentionSeconds: options.eventPattern ? undefined : INTERRUPTION_SECONDS,
    // EventBridge cannot use the KMS key that AWS manages for SQS.
    sqsManagedSseEnabled: true,
    policy: encode(eventQueuePolicy(arn, rule.arn)),
  });
  const target = { ...placement, rule: rule.name, targetId: 'queue', arn: queue.arn };
  return { queue, ready: [new CloudwatchEventTarget(scope, 'Target', target)] };
}
