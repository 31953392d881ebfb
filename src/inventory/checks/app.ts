import type { Findings } from '../../base/problems';
import type { AppInventory } from '../app-inventory';
import { checkPodRoles, checkPrincipals, checkRegistrars, checkRoutes } from './aws';
import { checkClusters, checkSpokes } from './clusters';
import { checkObjects } from './objects';
import { ReferenceCheck } from './references';
import { checkRepositories } from './repositories';
import { checkSharedTokens } from './shared-tokens';
import { checkStandbys } from './standbys';
import { checkTeams } from './teams';

/** The one validation of all that an app's constructs say of each other. */
export function checkApp(app: AppInventory, findings: Findings): void {
  for (const inventory of app.inventories) {
    const references = new ReferenceCheck(inventory, findings);
    checkClusters(inventory, references, findings);
    checkSpokes(inventory, findings);
    checkRepositories(inventory, references, findings);
    checkObjects(inventory, references, findings);
    checkTeams(app, inventory, findings);
    inventory.kind.check(inventory, findings);
  }
  checkSharedTokens(app, findings);
  checkStandbys(app, findings);
  checkPrincipals(app, findings);
  checkPodRoles(app, findings);
  checkRegistrars(app, findings);
  checkRoutes(app.present('routes'), findings);
}
