// The floor of a synth: the blocks that the fleet's synth has written, through CDKTF and the providers' classes alone.
// It loads the libraries that read a fleet file, and parses the file. It works nothing out, and checks nothing.
const fs = require('node:fs');
const path = require('node:path');
const { App, TerraformElement, TerraformResource, TerraformStack } = require('cdktf');
const { parseDocument } = require('yaml');
require('zod');

const [fleetFile, stacksFolder] = process.argv.slice(2);
const classes = new Map();

/** Undefined for a type that has no prebuilt class. */
function classOf(section, type) {
  const [provider, ...words] = type.split('_');
  if (!['aws', 'helm', 'kubernetes'].includes(provider)) return undefined;
  const name = (section === 'data' ? ['data', provider, ...words] : words).join('-');
  if (!classes.has(name))
    classes.set(
      name,
      Object.values(require(`@cdktf/provider-${provider}/lib/${name}`)).find((each) => each.tfResourceType),
    );
  return classes.get(name);
}

function addResource(stack, id, section, terraformResourceType, body) {
  const Class = classOf(section, terraformResourceType);
  const element = Class ? new Class(stack, id, {}) : new TerraformResource(stack, id, { terraformResourceType });
  const unset = element.synthesizeAttributes.bind(element);
  element.synthesizeAttributes = () => ({ ...unset(), ...body });
}

parseDocument(fs.readFileSync(fleetFile, 'utf8'), { uniqueKeys: false });
const app = new App({ stackTraces: false, skipValidation: true });
for (const name of fs.readdirSync(stacksFolder)) {
  const stack = new TerraformStack(app, name);
  const { resource, data, ...others } = JSON.parse(
    fs.readFileSync(path.join(stacksFolder, name, 'cdk.tf.json'), 'utf8'),
  );
  for (const [section, types] of Object.entries({ resource, data }))
    for (const [type, bodies] of Object.entries(types))
      for (const [id, body] of Object.entries(bodies)) addResource(stack, id, section, type, body);
  new TerraformElement(stack, 'others').toTerraform = () => others;
}
app.synth();
