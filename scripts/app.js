// The app that cdktf.json starts in this checkout.
require('./ensure-built')();
require('../dist/stacks/main');
