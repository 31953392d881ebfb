// What each type of block asks of AWS: the provider's calls, and those of our scripts and of `recover`.
import { EKS_NEEDS } from './eks';
import { IAM_NEEDS } from './iam';
import { NETWORK_NEEDS } from './network';
import { QUEUE_NEEDS } from './queues';
import type { Rules } from './rule';
import { SECRET_NEEDS } from './secrets';

const nothing = () => ({});

export const NEEDS: Rules = {
  ...EKS_NEEDS,
  ...IAM_NEEDS,
  ...NETWORK_NEEDS,
  ...QUEUE_NEEDS,
  ...SECRET_NEEDS,
  'data.aws_caller_identity': nothing,
  'data.aws_eks_cluster_auth': nothing,
  'data.aws_partition': nothing,
  'data.aws_region': nothing,
};
