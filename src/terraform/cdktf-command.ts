import { name } from 'cdktf/package.json';

/**
 * The command that a message tells the user to type. A project on CDK Terrain has the package `cdktn` under CDKTF's name,
 * and only the command of that name.
 */
export const CDKTF_COMMAND: string = name;
