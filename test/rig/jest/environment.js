const QuickEnvironment = require('../../unit/support/environment');
const { Station } = require('../station');

/**
 * Tells a file's rigs whether a test failed, so that they keep their logs, and stops any that it left running. Unlike a
 * test's modules, this one lasts as long as the worker, so the stations come from here.
 */
module.exports = class RigEnvironment extends QuickEnvironment {
  #session = { failed: false, rigs: [], takeStation: () => Station.take({ warm: !process.env.RIG_COLD }) };

  async setup() {
    await super.setup();
    this.global.rigSession = this.#session;
  }

  handleTestEvent({ name }) {
    if (name === 'test_fn_failure' || name === 'hook_failure') this.#session.failed = true;
  }

  async teardown() {
    await Promise.all(this.#session.rigs.map((rig) => rig.stop()));
    await super.teardown();
  }
};
