/** The peers of the CDK Terrain that docs/upgrading.md installs. The end-to-end test compares them with the real package's. */
export const TERRAIN_PEERS = { constructs: '>=10.6.0 <10.8.0' };
