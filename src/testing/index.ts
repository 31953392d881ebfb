export { checkSnapshots, type CheckSnapshotsOptions } from './check-snapshots';
export { snapshotApp, snapshotFleet, type Snapshots } from './snapshot';
