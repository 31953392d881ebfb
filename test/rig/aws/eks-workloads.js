// Add-ons, node groups and Fargate profiles.
const { finishedUpdate, found, newAddon, newNodegroup, page } = require('./eks-model');
const { inUse } = require('./errors');

module.exports = {
  ListAddons: (request) => page(request, 'addons', [...request.cluster.addons.keys()]),
  DescribeAddon: ({ cluster }, name) => ({ addon: found(cluster.addons, name, 'addon') }),
  CreateAddon({ cluster, input }) {
    if (cluster.addons.has(input.addonName)) throw inUse('Addon already exists.');
    cluster.addons.set(input.addonName, newAddon(cluster, input.addonName, input));
    return { addon: cluster.addons.get(input.addonName) };
  },
  UpdateAddon({ cluster, input }, name) {
    const addon = found(cluster.addons, name, 'addon');
    for (const key of ['addonVersion', 'configurationValues']) addon[key] = input[key] ?? addon[key];
    return finishedUpdate();
  },
  DeleteAddon({ cluster }, name) {
    const addon = found(cluster.addons, name, 'addon');
    cluster.addons.delete(name);
    return { addon };
  },

  ListNodegroups: (request) => page(request, 'nodegroups', [...request.cluster.nodegroups.keys()]),
  DescribeNodegroup: ({ cluster }, name) => ({ nodegroup: found(cluster.nodegroups, name, 'node group') }),
  CreateNodegroup({ cluster, input }) {
    if (cluster.nodegroups.has(input.nodegroupName)) throw inUse('NodeGroup already exists.');
    cluster.nodegroups.set(input.nodegroupName, newNodegroup(cluster, input));
    return { nodegroup: cluster.nodegroups.get(input.nodegroupName) };
  },
  DeleteNodegroup({ cluster }, name) {
    const nodegroup = found(cluster.nodegroups, name, 'node group');
    cluster.nodegroups.delete(name);
    return { nodegroup };
  },

  ListFargateProfiles: (request) => page(request, 'fargateProfileNames', [...request.cluster.fargateProfiles.keys()]),
  DescribeFargateProfile: ({ cluster }, name) => ({ fargateProfile: found(cluster.fargateProfiles, name, 'profile') }),
};
