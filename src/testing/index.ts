export { checkSnapshots, type CheckSnapshotsOptions } from './check-snapshots';
export { snapshotApp, type Snapshots } from './snapshot';
