import { synthFleetFile } from './fleet-file';

synthFleetFile(process.env.FLEET || 'stacks/fleet.yaml');
